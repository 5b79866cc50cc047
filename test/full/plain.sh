#!/usr/bin/env bash
# Every test in the build that is released, with the largest limits and all that sanitizers rule out.
set -euo pipefail
test/tools/build plain
PERFHIST_FULL=1 test/tools/check build
