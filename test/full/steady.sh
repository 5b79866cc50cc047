#!/usr/bin/env bash
# Records 20 programs that do the same all the time. At most one may show a spike. It needs a quiet machine.
set -euo pipefail
test/tools/build plain perfhist_cli
perfhist=$PWD/build/bin/perfhist
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"
head -c 1000000 "$(command -v bash)" >input

# shellcheck disable=SC2016 # The inner programs expand these.
programs=(
  'gzip -c </dev/urandom'
  'sha256sum /dev/zero'
  'cat /dev/zero | wc'
  'zstd -T2 -5 </dev/urandom'
  'while :; do ls /usr/include; done'
  'exec awk "BEGIN { for (;;) a[i++ % 1000] = i \"\" }"'
  'exec perl -e "while (1) { my %h; \$h{\$_} = 1 for 1..1000 }"'
  'exec /usr/bin/python3 -c "import json'$'\n''while 1: json.loads(json.dumps([{1: i} for i in range(1000)]))"'
  'exec /usr/bin/python3 -c "import time'$'\n''while 1: sum(range(200000)); time.sleep(0.02)"'
  'while :; do gzip -c input; sleep 0.3; done'
)
nr_spiked=0
for program in "${programs[@]}"; do
  for events in '' '--switch-events -e context-switches/period=1/'; do
    # shellcheck disable=SC2086 # These are several words.
    perf record -q -N -g -m 2048 -e cpu-clock $events timeout 3 sh -c "$program" >/dev/null || (($? == 124))
    "$perfhist" timeline -q >timeline.txt
    grep -q '^No spikes' timeline.txt || { echo "$program"; cat timeline.txt; nr_spiked=$((nr_spiked + 1)); }
  done
done
echo "$nr_spiked of $((2 * ${#programs[@]})) steady recordings show a spike"
((nr_spiked <= 1))
