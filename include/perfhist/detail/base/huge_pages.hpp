#pragma once
#include <sys/mman.h>

#include <cstddef>
#include <memory>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Reserves room in a string or vector that will be filled at once. To fault in a large table page by page
/// takes longer than to read it, so this asks for huge pages. They lie wholly inside it, and so waste
/// nothing.
template <typename Container>
void reserve_for_filling(Container& table, std::size_t size) {
  constexpr std::size_t kHugePage = 2 << 20;
  table.reserve(size);
  void* start = table.data();
  std::size_t bytes = size * sizeof(typename Container::value_type);
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr)
    ::madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);  // It is only advice.
}

}  // namespace PERFHIST_NAMESPACE::detail
