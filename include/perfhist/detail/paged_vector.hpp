#pragma once
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace perfhist::detail {

/// A vector that grows a page at a time, so elements never move and growth never doubles the memory held.
/// A copy shares the pages: it may be read on another thread while the original appends, or writes
/// elements that the copy does not read.
template <typename T>
class PagedVector {
 public:
  std::uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::size_t bytes() const { return pages_.size() * kPageSize * sizeof(T); }

  [[gnu::always_inline]] T& operator[](std::uint32_t index) {
    assert(index < size_);
    return pages_[index / kPageSize].get()[index % kPageSize];
  }
  [[gnu::always_inline]] const T& operator[](std::uint32_t index) const {
    assert(index < size_);
    return pages_[index / kPageSize].get()[index % kPageSize];
  }

  /// Returns the new element's index. Changes nothing if it throws.
  std::uint32_t push_back(const T& value) {
    if (size_ == pages_.size() * kPageSize) add_page();
    (*this)[size_++] = value;
    return size_ - 1;
  }

  /// The element at `index`, after filling up to it with `fill`.
  [[gnu::always_inline]] T& extended_to(std::uint32_t index, const T& fill) {
    while (size_ <= index) push_back(fill);
    return (*this)[index];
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

}  // namespace perfhist::detail
