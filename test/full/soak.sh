#!/usr/bin/env bash
# 10,000 refreshes of 1,000 new stacks each must end with at most 1.1 times the memory of refresh 200.
set -euo pipefail
test/tools/build plain c_soak_test
exec build/bin/c_soak_test 10000 1000
