// These programs end at their first error. The library itself never exits, and reports errors as values.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <perfhist/status.hpp>
#include <utility>

inline void must(const perfhist::Status& status) {
  if (status.ok()) return;
  std::fprintf(stderr, "%s\n", status.message().c_str());
  std::exit(1);
}

template <typename T>
T must(perfhist::Result<T> result) {
  must(result.status());
  return *std::move(result);
}
