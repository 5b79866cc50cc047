#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Groups the numbers from 0 to `count` by a key, with a counting sort. A linked list for each key would take
/// as much memory, and following it would wait for one cache miss after another.
class Buckets {
 public:
  Buckets() = default;

  /// `key_of(number)` is below `nr_keys`, or `kNone` to leave the number out.
  template <typename KeyOf>
  Buckets(std::uint32_t count, std::uint32_t nr_keys, const KeyOf& key_of)
      : starts_(std::size_t{nr_keys} + 1) {
    for (std::uint32_t number = 0; number < count; ++number) {
      if (const std::uint32_t key = key_of(number); key != kNone) ++starts_[key];
    }
    for (std::uint32_t key = 0; key < nr_keys; ++key) starts_[key + 1] += starts_[key];
    numbers_.resize(starts_.back());
    for (std::uint32_t number = count; number-- > 0;) {
      if (const std::uint32_t key = key_of(number); key != kNone) numbers_[--starts_[key]] = number;
    }
  }

  /// The numbers with this key, ascending. There are none for a key that is too large.
  std::span<const std::uint32_t> operator[](std::uint32_t key) const {
    if (key + std::size_t{1} >= starts_.size()) return {};
    return std::span(numbers_).subspan(starts_[key], starts_[key + 1] - starts_[key]);
  }

 private:
  std::vector<std::uint32_t> starts_, numbers_;
};

}  // namespace PERFHIST_NAMESPACE::detail
