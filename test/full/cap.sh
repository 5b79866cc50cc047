#!/usr/bin/env bash
# Ten million distinct stacks under a cap of 64 MiB.
set -euo pipefail
test/tools/build plain c_contract_test
exec build/bin/c_contract_test 10000000 64
