#pragma once
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "perfhist/detail/base/id.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A vector that grows a page at a time, so elements never move and growth never doubles the memory held.
/// A copy shares the pages. Another thread may read the copy while the original appends, or writes elements
/// that the copy does not read.
template <typename T, AnyId Id = std::uint32_t>
class PagedVector {
 public:
  std::uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool contains(Id id) const { return to_index(id) < size_; }
  IdRange<Id> ids() const { return {0, size_}; }
  std::size_t bytes() const { return pages_.size() * kPageSize * sizeof(T); }

  [[gnu::always_inline]] T& operator[](Id id) {
    assert(contains(id));
    return pages_[to_index(id) / kPageSize].get()[to_index(id) % kPageSize];
  }
  [[gnu::always_inline]] const T& operator[](Id id) const {
    assert(contains(id));
    return pages_[to_index(id) / kPageSize].get()[to_index(id) % kPageSize];
  }

  /// Changes nothing if it throws.
  Id push_back(const T& value) {
    if (size_ == pages_.size() * kPageSize) add_page();
    const Id id{size_++};
    (*this)[id] = value;
    return id;
  }

  /// The element `id`. If the vector is too short, it is first extended with copies of `fill`.
  [[gnu::always_inline]] T& extended_to(Id id, const T& fill) {
    while (!contains(id)) push_back(fill);
    return (*this)[id];
  }

 private:
  static constexpr std::size_t kPageSize = 256;

  [[gnu::noinline]] void add_page() {
    if (size_ > UINT32_MAX - 2 * kPageSize) throw std::bad_alloc();
    pages_.push_back(std::make_shared_for_overwrite<T[]>(kPageSize));
  }

  std::vector<std::shared_ptr<T[]>> pages_;
  std::uint32_t size_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail
