#!/usr/bin/env bash
# A host samples 2,000 short processes of 200 builds at four paths, half of them in mount namespaces of their own.
# Then 200,000 simulated processes come and go. Names must be true, and heap and descriptors flat.
set -euo pipefail
test/tools/build plain area_live
root=$PWD work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir builds run
ids=(sha1 none)
for build in {100..299}; do
  cc -DNAME="build$build" -Wl,--build-id="${ids[build % 2]}" "$root/test/live/app.c" -o "builds/$build"
done

# A process runs from a private mount that ends with it, or from a path that the next deploy replaces.
cat >deploy <<'SCRIPT'
start() { # BUILD PATH
  local milliseconds=$((RANDOM % 3 == 0 ? 100 : 5 + RANDOM % 30))
  if ((RANDOM % 2)); then
    unshare -rm sh -c "mount -t tmpfs none run && cp builds/$1 $2 && exec $2 $milliseconds"
  else
    cp "builds/$1" "$2.next" && mv "$2.next" "$2" && "$2" $milliseconds
  fi >/dev/null
}
# Each round runs every build, so that the first, whose heap is the baseline, is as much work as any other.
mapfile -t order < <(shuf -i 100-299)
for slot in {0..3}; do
  for build in "${order[@]:slot * 50:50}"; do start "$build" "run/app$slot" || exit; done &
done
for job in $(jobs -p); do wait "$job" || exit; done
SCRIPT

ulimit -n 64
# malloc counts the freed blocks of its thread cache as in use, and they would be up to a quarter of this heap.
export GLIBC_TUNABLES=glibc.malloc.tcache_count=0
status=77
! unshare -rm true || { status=0 && "$root/build/bin/live_agent" 'bash deploy'; } || status=$?
case $status in
  0) ;;
  77) echo 'Skipped the real processes: they need perf_event_open and user namespaces.' ;;
  *) exit "$status" ;;
esac
"$root/build/bin/live_bounds_test" 200000
