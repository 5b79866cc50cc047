#!/usr/bin/env bash
# Every test under ASan and UBSan, with the check of dynamic types and the cases that are too slow for every change.
set -euo pipefail
test/tools/build asan-verbose
PERFHIST_FULL=1 test/tools/check build-asan-verbose
