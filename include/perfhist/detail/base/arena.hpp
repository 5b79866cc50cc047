#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <vector>

#include "perfhist/detail/base/id.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Append-only storage for runs of `T`, each named by an id. A copy shares the storage, under the rules of
/// `PagedVector`.
template <typename T, AnyId Id = std::uint32_t>
class Arena {
 public:
  /// Room for `size` elements, not initialised. Changes nothing if it throws.
  Id allocate(std::size_t size) {
    if (size > room_) add_chunk(size);
    const auto id = static_cast<Id>((chunks_.size() - 1) * kLargestChunk + used_);
    used_ += size;
    room_ -= size;
    return id;
  }

  T* operator[](Id id) { return chunks_[to_index(id) / kLargestChunk].get() + to_index(id) % kLargestChunk; }
  const T* operator[](Id id) const {
    return chunks_[to_index(id) / kLargestChunk].get() + to_index(id) % kLargestChunk;
  }
  std::size_t bytes() const { return capacity_ * sizeof(T); }

 private:
  static constexpr std::size_t kSmallestChunk = 1024;
  static constexpr std::size_t kLargestChunk = 65536;  // A longer run gets a chunk of its own size.

  [[gnu::noinline]] void add_chunk(std::size_t least) {
    if (chunks_.size() == UINT32_MAX / kLargestChunk) throw std::bad_alloc();
    const std::size_t size = std::max(least, std::clamp(capacity_ / 16, kSmallestChunk, kLargestChunk));
    chunks_.push_back(std::make_shared_for_overwrite<T[]>(size));
    capacity_ += size;
    room_ = size;
    used_ = 0;
  }

  std::vector<std::shared_ptr<T[]>> chunks_;
  std::size_t capacity_ = 0;
  std::size_t used_ = 0;
  std::size_t room_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail
