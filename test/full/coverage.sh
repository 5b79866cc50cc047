#!/usr/bin/env bash
# The tests must reach 95% of the lines of each of include/, lib/ and capi/.
set -euo pipefail
# Counted lines run many times slower. So the build is optimised, and the largest limits are left out.
unset PERFHIST_FULL
test/tools/build coverage
find build-coverage -name '*.gcda' -delete
# These build hosts that would have to link gcov too, or run inside malloc.
ctest --test-dir build-coverage --parallel "$(nproc)" --output-on-failure -E '^(install|embedders|allocation.*|bench_cases|demo|rust_crate)$'
gcovr -j "$(nproc)" --root . --filter '(include|lib|capi)/' --json build-coverage/lines.json \
  build-coverage/{lib,capi,test,CMakeFiles/perfhist_compiled.dir}
for folder in include lib capi; do
  echo -n "$folder: "
  gcovr --root . --add-tracefile build-coverage/lines.json --filter "$folder/" --fail-under-line 95 | grep TOTAL
done
