#!/usr/bin/env bash
# Runs each fuzz target, or those that are named, for $FUZZ_SECONDS (120) under ASan and UBSan.
set -euo pipefail
python3 -B test/support/samples.py build-fuzz/corpus
targets=("$@")
((${#targets[@]})) || mapfile -t targets < <(ls build-fuzz/corpus)
test/tools/build fuzz "${targets[@]/#/fuzz_}"
cd build-fuzz
# shellcheck disable=SC2016 # The inner shell expands these.
printf '%s\n' "${targets[@]}" | xargs -n 1 -P "$(nproc)" sh -c '
  bin/fuzz_$1 -max_total_time="${FUZZ_SECONDS:-120}" -max_len=8192 -timeout=60 -artifact_prefix="$1-" "corpus/$1" 2>"$1.log" ||
    { tail -n 40 "$1.log"; exit 1; }
  echo "$1: $(tail -n 1 "$1.log")"' sh
