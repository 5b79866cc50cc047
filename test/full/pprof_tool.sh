#!/usr/bin/env bash
# What we export must give `go tool pprof` our totals and top functions.
set -euo pipefail
command -v go >/dev/null || { echo 'Skipped: go is not installed'; exit 0; }
test/tools/build plain perfhist_cli
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
if (($# == 0)); then
  python3 -B test/support/samples.py "$folder"
  set -- "$folder"/{folded,pprof}/seed0
fi
for profile; do
  build/bin/perfhist export -q -i "$profile" --no-inline --to pprof -o "$folder/stored"
  # Each line is a function and its own period, summed over all functions of that name.
  go tool pprof -top -sample_index=0 -nodefraction=0 -symbolize=none -unit=nanoseconds "$folder/stored" |
    sed -En 's/^ *(-?[1-9][0-9]*)[a-zA-Z]* +([^ ]+ +){4}([^[ ].*)/\3 \1/p' | sort >"$folder/theirs"
  build/bin/perfhist report -q -i "$profile" --no-inline --no-children -g none -s sym --json | python3 -c '
import collections, json, sys
periods = collections.Counter()
for entry in json.load(sys.stdin)["events"][0]["entries"]:
    periods[entry["keys"]["symbol"]["name"]] += entry["period"]
for name, period in periods.items():
    if name and period:
        print(name, period)' | sort >"$folder/ours"
  diff "$folder/ours" "$folder/theirs"
  echo "$profile: all $(wc -l <"$folder/ours") functions agree"
done
