#pragma once
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Iterates over a snapshot whose `operator[]` returns an `Item`.
template <typename Snapshot, typename Item>
class IndexIterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using iterator_concept = std::forward_iterator_tag;
  using value_type = std::remove_cvref_t<Item>;
  using reference = Item;
  using pointer = void;
  using difference_type = std::ptrdiff_t;

  IndexIterator() = default;
  IndexIterator(const Snapshot& snapshot, std::uint32_t index) : snapshot_(&snapshot), index_(index) {}

  Item operator*() const { return (*snapshot_)[index_]; }
  IndexIterator& operator++() {
    ++index_;
    return *this;
  }
  IndexIterator operator++(int) { return {*snapshot_, index_++}; }
  bool operator==(const IndexIterator&) const = default;

 private:
  const Snapshot* snapshot_ = nullptr;
  std::uint32_t index_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail
