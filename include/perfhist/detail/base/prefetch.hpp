#pragma once

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Starts to fetch what is at `address`, which need not be valid.
[[gnu::always_inline]] inline void fetch_soon(const void* address) {
  __builtin_prefetch(address);
  // g++ takes a function that only prefetches to have no effect, and drops the calls to it.
  asm volatile("");
}

}  // namespace PERFHIST_NAMESPACE::detail
