#!/usr/bin/env bash
# Sets up, builds and runs the tests: plain in build/, and under ASan and UBSan in build-asan/.
# --full adds a clang build, and then runs each executable test/full/*.sh from the project's root.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$(realpath "$0")")/.."

case $* in
  '') full=false ;;
  --full) full=true; export PERFHIST_FULL=1 ;;
  *) echo 'usage: test/run.sh [--full]' >&2; exit 2 ;;
esac

build_and_test() { # FOLDER CMAKE-OPTIONS...
  echo "== $1 (at $SECONDS s)"
  # An existing folder keeps its generator.
  CMAKE_GENERATOR=Ninja cmake -S . -B "$1" --log-level=WARNING -DBUILD_TESTING=ON "${@:2}"
  cmake --build "$1" --parallel "$(nproc)"
  ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --no-tests=error --timeout 600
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
  build_and_test build-clang -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19
  for script in test/full/*.sh; do
    [[ -x $script ]] || continue
    echo "== $script (at $SECONDS s)"
    "$script"
  done
fi
echo "== No test failed ($SECONDS s)"
