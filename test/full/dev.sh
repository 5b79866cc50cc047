#!/usr/bin/env bash
# Every file must compile alone, as it does while one edits. A unity build hides a missing include.
set -euo pipefail
exec test/tools/build dev
