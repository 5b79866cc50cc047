#pragma once
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::self {

/// One entry of a cache that threads and signal handlers share, under a sequence lock. Nobody waits for it: a
/// reader that meets a writer has a miss, and a writer that meets another gives up.
template <typename Value>
class SeqSlot {
 public:
  /// If it fails, `value` holds garbage.
  bool load(Value& value) const {
    const std::uint64_t before = sequence_.load(std::memory_order_acquire);
#pragma GCC unroll 8
    for (std::size_t index = 0; index < words_.size(); ++index) {
      const std::uint64_t word = words_[index].load(std::memory_order_acquire);
      std::memcpy(reinterpret_cast<char*>(&value) + index * sizeof word, &word, sizeof word);
    }
    return before % 2 == 0 && sequence_.load(std::memory_order_relaxed) == before;
  }

  void store(const Value& value) {
    std::uint64_t before = sequence_.load(std::memory_order_relaxed);
    if (before % 2 != 0 || !sequence_.compare_exchange_strong(before, before + 1, std::memory_order_acquire))
      return;
    for (std::size_t index = 0; index < words_.size(); ++index) {
      std::uint64_t word = 0;
      std::memcpy(&word, reinterpret_cast<const char*>(&value) + index * sizeof word, sizeof word);
      words_[index].store(word, std::memory_order_release);
    }
    sequence_.store(before + 2, std::memory_order_release);
  }

 private:
  static_assert(sizeof(Value) % sizeof(std::uint64_t) == 0);

  std::atomic<std::uint64_t> sequence_ = 0;
  std::array<std::atomic<std::uint64_t>, sizeof(Value) / sizeof(std::uint64_t)> words_ = {};
};

}  // namespace PERFHIST_NAMESPACE::self
