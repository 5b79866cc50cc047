#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <vector>

namespace perfhist::detail {

/// Append-only storage for runs of `T`, each named by a 32-bit id. Copies share it as `PagedVector`'s do.
template <typename T>
class Arena {
 public:
  /// Room for `size` elements, not initialised. Changes nothing if it throws.
  std::uint32_t allocate(std::size_t size) {
    if (size > room_) add_chunk(size);
    const auto id = static_cast<std::uint32_t>((chunks_.size() - 1) * kLargestChunk + used_);
    used_ += size;
    room_ -= size;
    return id;
  }

  T* operator[](std::uint32_t id) { return chunks_[id / kLargestChunk].get() + id % kLargestChunk; }
  const T* operator[](std::uint32_t id) const {
    return chunks_[id / kLargestChunk].get() + id % kLargestChunk;
  }
  std::size_t bytes() const { return capacity_ * sizeof(T); }

 private:
  static constexpr std::size_t kSmallestChunk = 1024;
  static constexpr std::size_t kLargestChunk = 65536;  // But a longer run gets a chunk to itself.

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

}  // namespace perfhist::detail
