#!/usr/bin/env bash
# The linters, with the check that is too slow for every change.
set -euo pipefail
exec test/lint.sh --full
