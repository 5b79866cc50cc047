#pragma once
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Records of 64-bit words, from many writers to one reader. A writer never waits, so it may interrupt
/// another. A record's first word is its size, which is stored last; all free words are 0.
class WordRing {
 public:
  /// `size` is a power of two.
  explicit WordRing(std::size_t size) : words_(size), mask_(size - 1) {}

  /// The position of a new record of `size` words, the first of which is the ring's own.
  std::optional<std::uint64_t> reserve(std::size_t size) noexcept {
    std::uint64_t head = head_.load(std::memory_order_relaxed);
    do {
      // A sum and not a difference, as the reader may already be past a `head` that is out of date.
      if (head + size > tail_.load(std::memory_order_acquire) + mask_ + 1) return std::nullopt;
    } while (!head_.compare_exchange_weak(head, head + size, std::memory_order_relaxed));
    return head;
  }

  [[gnu::always_inline]] void put(std::uint64_t position, const void* bytes, std::size_t nr_bytes) noexcept {
    const std::size_t start = position & mask_, room = (mask_ + 1 - start) * sizeof(std::uint64_t);
    if (nr_bytes <= room) [[likely]] {
      std::memcpy(&words_[start], bytes, nr_bytes);
      return;
    }
    std::memcpy(&words_[start], bytes, room);
    std::memcpy(words_.data(), static_cast<const char*>(bytes) + room, nr_bytes - room);
  }

  void publish(std::uint64_t position, std::size_t size) noexcept {
    __atomic_store_n(&words_[position & mask_], size, __ATOMIC_RELEASE);
  }

  /// The end of what has been reserved so far.
  std::uint64_t end() const { return head_.load(std::memory_order_relaxed); }

  /// Copies the oldest record, if it starts before `end` and is published.
  bool peek(std::uint64_t end, std::vector<std::uint64_t>& record) const {
    const std::uint64_t tail = tail_.load(std::memory_order_relaxed);
    record.resize(tail < end ? __atomic_load_n(&words_[tail & mask_], __ATOMIC_ACQUIRE) : 0);
    for (std::size_t index = 0; index < record.size(); ++index)
      record[index] = words_[(tail + index) & mask_];
    return !record.empty();
  }

  /// Frees the oldest record, which has `size` words.
  void pop(std::size_t size) {
    const std::uint64_t tail = tail_.load(std::memory_order_relaxed);
    const std::size_t start = tail & mask_, before_wrap = std::min(size, mask_ + 1 - start);
    std::fill_n(&words_[start], before_wrap, 0);
    std::fill_n(words_.data(), size - before_wrap, 0);
    tail_.store(tail + size, std::memory_order_release);
  }

 private:
  static_assert(std::atomic<std::uint64_t>::is_always_lock_free);

  std::vector<std::uint64_t> words_;
  std::size_t mask_;
  std::atomic<std::uint64_t> head_ = 0;
  alignas(64) std::atomic<std::uint64_t> tail_ = 0;  // In a cache line that writers do not change.
};

}  // namespace PERFHIST_NAMESPACE::detail
