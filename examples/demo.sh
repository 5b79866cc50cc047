#!/usr/bin/env bash
# Sets up, builds, and prints a report and the hot streams of FILE. With no FILE it profiles a bundled
# workload with self_profile.c, which needs neither perf nor privileges.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")
usage='usage: examples/demo.sh [FILE]'

case $#:${1-} in
  0:)
    build=$("$root/examples/build.sh" self_profile)
    exec "$build/bin/self_profile" ;;
  1:-h | 1:--help) echo "$usage"; exit 0 ;;
  1:*) [[ -r $1 ]] || { echo "demo: cannot read '$1'" >&2; exit 1; } ;;
  *) echo "$usage" >&2; exit 2 ;;
esac

build=$("$root/examples/build.sh" perfhist_cli)
run() {
  echo "\$ perfhist $*"
  "$build/bin/perfhist" "$@"
}
run report -i "$1" --stdio -g none --percent-limit 1
run streams -i "$1"
