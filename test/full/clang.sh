#!/usr/bin/env bash
# Every test in a build by clang. The largest limits and the hosts' own builds take minutes, and are left to `plain`.
set -euo pipefail
unset PERFHIST_FULL
test/tools/build clang
test/tools/check build-clang
