#!/usr/bin/env bash
# Sets up, builds the targets and prints the build folder. The tools' output shows only if they fail.
# The folder is $PERFHIST_BUILD, or else build-release, which has no tests.
# usage: examples/build.sh TARGET...
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")
build=$(realpath -m "${PERFHIST_BUILD:-$root/build-release}")

quietly() {
  local output
  output=$("$@" 2>&1) || { echo "$output" >&2; return 1; }
}

"$root/cmake/setup.sh" build
if [[ ! -f $build/cmake_install.cmake ]]; then
  echo "Building in $build; the first time takes a few minutes." >&2
  quietly cmake -S "$root" -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF \
    -DPERFHIST_WERROR=OFF
fi
quietly cmake --build "$build" --parallel "$(nproc)" --target "${@:?usage: examples/build.sh TARGET...}"
echo "$build"
