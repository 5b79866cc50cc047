#!/usr/bin/env bash
# The linters, with the checks that are too slow for every change.
set -euo pipefail
exec test/lint.sh --full
