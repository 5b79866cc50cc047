#!/usr/bin/env bash
# Every test under ASan and UBSan, with the cases that are too slow for every change.
set -euo pipefail
test/tools/build asan
PERFHIST_FULL=1 test/tools/check build-asan
