#pragma once
#include <span>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Starts to fetch what is at `address`, which need not be valid.
[[gnu::always_inline]] inline void prefetch_line(const void* address) {
  __builtin_prefetch(address);
  // g++ takes a function that only prefetches to have no effect, and drops the calls to it.
  asm volatile("");
}

/// For all of a run of up to four cache lines, as most stacks are. It has no loop, whose end would be
/// mispredicted.
template <typename T>
[[gnu::always_inline]] inline void prefetch_span(std::span<const T> run) {
  for (std::size_t third = 0; third < 4; ++third) prefetch_line(run.data() + run.size() * third / 3);
}

}  // namespace PERFHIST_NAMESPACE::detail
