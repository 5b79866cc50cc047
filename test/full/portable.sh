#!/usr/bin/env bash
# Builds the portable tarball and wheel, and tries them as their users would.
set -euo pipefail
command -v micromamba >/dev/null || { echo 'Skipped: micromamba is not installed'; exit 0; }
cmake/portable/build.sh
PERFHIST_BUILD=$PWD/build-portable PERFHIST_CC=cc PERFHIST_CXX=c++ PYTHONPATH=test/full \
  python3 -B test/tools/harness.py portable_test
