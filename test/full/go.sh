#!/usr/bin/env bash
# Reads programs that Debian's Go and conda-forge's have built, in each way of linking.
set -euo pipefail
test/tools/build plain area_programs
PERFHIST_GO=go ctest --test-dir build --output-on-failure -R '^go$'
command -v micromamba >/dev/null || { echo 'Skipped: micromamba is not installed'; exit 0; }
prefix=$PWD/build-conda/go
[[ -d $prefix ]] || micromamba create -y -q -p "$prefix" -c conda-forge go-nocgo
PERFHIST_GO=$prefix/bin/go ctest --test-dir build --output-on-failure -R '^go$'
