#pragma once
#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "perfhist/detail/base/id.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A vector that grows a page at a time, so elements never move and growth never doubles the memory held.
/// A copy shares the pages, costs O(1), and must not be appended to. Another thread may read the copy while
/// the original appends, or writes elements that the copy does not read.
template <typename T, AnyId Id = std::uint32_t, std::size_t kPageSize = 256>
class PagedVector {
 public:
  PagedVector() = default;
  PagedVector(const PagedVector&) = default;
  PagedVector& operator=(const PagedVector&) = default;
  PagedVector(PagedVector&& other) noexcept { *this = std::move(other); }
  PagedVector& operator=(PagedVector&& other) noexcept {
    pages_ = std::move(other.pages_);
    nr_pages_ = std::exchange(other.nr_pages_, 0);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  std::uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool contains(Id id) const { return to_index(id) < size_; }
  IdRange<Id> ids() const { return {0, size_}; }
  std::size_t bytes() const { return nr_pages_ * kPageSize * sizeof(T); }

  [[gnu::always_inline]] T& operator[](Id id) {
    assert(contains(id));
    return pages_.get()[to_index(id) / kPageSize].get()[to_index(id) % kPageSize];
  }
  [[gnu::always_inline]] const T& operator[](Id id) const {
    assert(contains(id));
    return pages_.get()[to_index(id) / kPageSize].get()[to_index(id) % kPageSize];
  }

  /// Changes nothing if it throws.
  Id push_back(const T& value) {
    if (size_ == nr_pages_ * kPageSize) add_page();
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
  [[gnu::noinline]] void add_page() {
    if (size_ > UINT32_MAX - 2 * kPageSize) throw std::bad_alloc();
    Page page = std::make_shared_for_overwrite<T[]>(kPageSize);
    if ((nr_pages_ & (nr_pages_ - 1)) == 0) {  // The list doubles, and copies keep the old one.
      // In one statement, GCC 12 would destroy the elements twice if the shared_ptr's constructor threw.
      Page* const empty = new Page[std::max<std::size_t>(1, std::size_t{2} * nr_pages_)];
      std::shared_ptr<Page[]> longer(empty);
      std::copy_n(pages_.get(), nr_pages_, longer.get());
      pages_ = std::move(longer);
    }
    pages_.get()[nr_pages_++] = std::move(page);
  }

  using Page = std::shared_ptr<T[]>;
  std::shared_ptr<Page[]> pages_;
  std::uint32_t nr_pages_ = 0;
  std::uint32_t size_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail
