#!/usr/bin/env bash
# Sets up, builds and runs the tests: plain in build/, and under ASan and UBSan in build-asan/.
# --full adds a clang build, and then runs each test/full/*.sh from the project's root.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."

case $* in
  '') full=false timeout=600 ;;
  --full) full=true timeout=1800; export PERFHIST_FULL=1 ;;
  *) echo 'usage: test/run.sh [--full]' >&2; exit 2 ;;
esac

build_and_test() { # FOLDER CMAKE-OPTIONS...
  echo "== $1 (at $SECONDS s)"
  # An existing folder keeps its generator.
  CMAKE_GENERATOR=Ninja cmake -S . -B "$1" --log-level=WARNING -DBUILD_TESTING=ON "${@:2}"
  cmake --build "$1" --parallel "$(nproc)"
  ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --no-tests=error --timeout "$timeout"
}

cmake/setup.sh build test
if command -v ccache >/dev/null; then
  export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
fi

build_and_test build
# -O1 with no debug information builds fastest, and reports still name functions. Assertions are on.
build_and_test build-asan -DPERFHIST_SANITIZE=address,undefined -DCMAKE_BUILD_TYPE=Release \
  -DCMAKE_C_FLAGS_RELEASE=-O1 -DCMAKE_CXX_FLAGS_RELEASE=-O1

if $full; then
  cmake/setup.sh full
  # The largest limits and the FetchContent builds take minutes, and have run above.
  (unset PERFHIST_FULL && build_and_test build-clang -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19)
  test/full/steady.sh # It needs a quiet machine.
  # Many of the others keep only one core busy, so they run two at a time. All run, even after one fails.
  # shellcheck disable=SC2016 # The inner shell expands these.
  printf '%s\n' test/full/*.sh | grep -v steady.sh | xargs -n 1 -P 2 bash -c '
    log=build/$(basename "$1" .sh).log
    if "$1" >"$log" 2>&1; then echo "== $1 passed in $SECONDS s; see $log"; exit; fi
    cat "$log"
    echo "== $1 failed"
    exit 1' bash
fi
echo "== No test failed ($SECONDS s)"
