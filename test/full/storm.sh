#!/usr/bin/env bash
# Samples for ten minutes at 10 kHz, beside threads that load and unload plugins, throw, fork and allocate.
set -euo pipefail
test/tools/build plain storm_test
timeout 900 build/bin/storm_test 600
