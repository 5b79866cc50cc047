#!/usr/bin/env bash
# Walks the pages of the corpus and of fresh recordings: every event and thread, in Chromium and in Firefox.
# The recordings are kept in build/workloads, unless $PERFHIST_WORKLOADS names another folder.
set -euo pipefail
test/tools/build plain area_page
export PERFHIST_WALK_ALL=1 PERFHIST_WORKLOADS=${PERFHIST_WORKLOADS:-$PWD/build/workloads}
test/tools/record-workloads "$PERFHIST_WORKLOADS" || { echo 'Skipped the recordings: perf cannot record.' && unset PERFHIST_WORKLOADS; }
for browser in chromium firefox; do
  PERFHIST_BROWSER=$browser ctest --test-dir build --tests-regex '^page_walk$' --no-tests=error --output-on-failure --timeout 7200
done
