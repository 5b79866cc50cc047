#!/usr/bin/env bash
# Sets up, builds and runs tests.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."

mapfile -t areas < <(printf '%s\n' test/*/CMakeLists.txt | cut -d / -f 2)
mapfile -t jobs < <(basename -s .sh test/full/*.sh)
# These clock real programs, so nothing runs beside them.
quiet_jobs=(plain asan clang steady)

usage() {
  cat <<END
usage: test/run.sh                  every area, under ASan and UBSan
       test/run.sh AREA...          only those, in the build for editing
       test/run.sh --full [JOB]...  the slow jobs of test/full/, or only those
areas: ${areas[*]}
jobs: ${jobs[*]}
END
}

is_among() { [[ " ${*:2} " == *" $1 "* ]]; } # WORD WORDS...

require_among() { # KIND 'KNOWN WORDS' WORD...
  local word
  for word in "${@:3}"; do
    is_among "$word" "$2" || { echo "test/run.sh: unknown $1 '$word'" && usage && exit 2; } >&2
  done
}

run_job() { # JOB
  local log=build-logs/$1.log start=$SECONDS
  if "test/full/$1.sh" >"$log" 2>&1; then
    echo "== $1 passed in $((SECONDS - start)) s; see $log"
    grep -E '^(Skipped| *[0-9]+ skipped in )' "$log" || true
  else
    cat "$log"
    echo "== $1 failed"
    return 1
  fi
}

# All run, even after one fails.
run_jobs() { # JOB...
  local job others=() status=0
  export PERFHIST_FULL=1
  mkdir -p build-logs
  for job; do
    if is_among "$job" "${quiet_jobs[@]}"; then run_job "$job" || status=1; else others+=("$job"); fi
  done
  # Many of the others keep only one core busy, so they run two at a time.
  export -f run_job
  # shellcheck disable=SC2016 # The inner shell expands it.
  xargs -r -n 1 -P 2 bash -c 'run_job "$1"' bash <<<"${others[*]}" || status=1
  return $status
}

case ${1-} in
  -h | --help) usage && exit ;;
  --full)
    shift
    require_among job "${jobs[*]}" "$@"
    (($#)) || set -- "${jobs[@]}"
    cmake/setup.sh build test full
    run_jobs "$@" ;;
  '')
    cmake/setup.sh build test
    test/tools/build asan
    echo "== Built in $SECONDS s"
    test/tools/check build-asan ;;
  *)
    require_among area "${areas[*]}" "$@"
    cmake/setup.sh build test
    test/tools/build dev "${@/#/area_}"
    test/tools/check build-dev --label-regex "^($(IFS='|' && echo "$*"))\$" ;;
esac
echo "== No test failed ($SECONDS s)"
