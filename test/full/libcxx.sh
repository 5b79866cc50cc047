#!/usr/bin/env bash
# Runs the tests of the header-only core with clang and libc++.
set -euo pipefail
mkdir -p build-libcxx
# The system's Abseil is built with libstdc++, but the parts of it that the core calls take no standard types.
read -ra libraries <<<"$(pkg-config --cflags --libs absl_hash libpcre2-8)"
clang++-19 -std=c++20 -stdlib=libc++ -O1 -Wall -Wextra -Wconversion -Werror -Wno-missing-field-initializers \
  -DPERFHIST_CATCH_VERSION=2 -Iinclude -Itest -xc++ <(printf '#include "%s"\n' support/main.cpp "$PWD"/test/core/*.cpp) \
  "${libraries[@]}" -o build-libcxx/core_test
build-libcxx/core_test
