#!/usr/bin/env bash
# Shards, concurrent readers, the ring, spans and the library's own threads, under TSan.
set -euo pipefail
test/tools/build tsan c_threads_test c_object_cache_test c_ring_test requests_host_test perfhist_cli
build-tsan/bin/c_threads_test
build-tsan/bin/c_object_cache_test
build-tsan/bin/c_ring_test
build-tsan/bin/requests_host_test
ctest --test-dir build-tsan --output-on-failure --no-tests=error -R '^(jobs|deep_stacks)$'
