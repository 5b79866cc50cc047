#!/usr/bin/env bash
# Builds against conda-forge's current Abseil and Catch2 3, and runs the tests in C and C++.
set -euo pipefail
command -v micromamba >/dev/null || { echo 'Skipped: micromamba is not installed'; exit 0; }
prefix=$PWD/build-conda/prefix
[[ -d $prefix ]] || micromamba create -y -q -p "$prefix" -c conda-forge libabseil catch2
cmake -S . -B build-conda -G Ninja --log-level=WARNING -Dabsl_ROOT="$prefix" -DCatch2_ROOT="$prefix" \
  -DCMAKE_{EXE,SHARED}_LINKER_FLAGS="-L$prefix/lib -Wl,-rpath,$prefix/lib" -DCMAKE_{C,CXX}_FLAGS_RELEASE=-O1 \
  -DPERFHIST_CCACHE=ON
grep -q "^absl_DIR.*$prefix" build-conda/CMakeCache.txt
cmake --build build-conda --target core_test model_test symbols_test c_contract_test
ctest --test-dir build-conda --output-on-failure -R '^(core|model|symbols|c_contract)_test$'
