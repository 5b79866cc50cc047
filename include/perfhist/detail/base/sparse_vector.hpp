#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "perfhist/detail/base/id.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A table by id, of which only the pages that have been written take memory.
template <typename T, AnyId Id>
class SparseVector {
 public:
  /// Null if nothing near it has been written.
  T* find(Id id) const {
    const std::size_t page = to_index(id) / kPageSize;
    return page < pages_.size() && pages_[page] ? &(*pages_[page])[to_index(id) % kPageSize] : nullptr;
  }

  T& operator[](Id id) {
    T* const found = find(id);
    return found != nullptr ? *found : add_page(id);
  }

  /// Calls `visit(id, element)` for the elements of all pages, in order.
  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t page = 0; page < pages_.size(); ++page) {
      for (std::size_t at = 0; pages_[page] && at < kPageSize; ++at)
        visit(static_cast<Id>(page * kPageSize + at), (*pages_[page])[at]);
    }
  }

  std::size_t bytes() const { return pages_.capacity() * sizeof(void*) + nr_pages_ * sizeof(Page); }

 private:
  static constexpr std::size_t kPageSize = 64;
  using Page = std::array<T, kPageSize>;

  [[gnu::noinline]] T& add_page(Id id) {
    const std::size_t page = to_index(id) / kPageSize;
    if (page >= pages_.size()) pages_.resize(page + 1);
    pages_[page] = std::make_unique<Page>();
    ++nr_pages_;
    return (*pages_[page])[to_index(id) % kPageSize];
  }

  std::vector<std::unique_ptr<Page>> pages_;
  std::size_t nr_pages_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail
