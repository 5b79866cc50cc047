#pragma once
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <optional>
#include <span>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Records of 64-bit words, from many writers to one reader. A writer never waits, so it may interrupt
/// another. A record's first word is its size, which is stored last; all free words are 0.
///
/// A forked child gets it empty. The records are its parent's, and one that another thread was writing would
/// never end there.
class WordRing {
 public:
  /// `size` is a power of two.
  explicit WordRing(std::size_t size) : mask_(size - 1) {
    void* const memory =
        ::mmap(nullptr, nr_bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    ::madvise(memory, nr_bytes(), MADV_WIPEONFORK);
    ends_ = new (memory) Ends{.owner = ::getpid()};
    words_ = reinterpret_cast<std::uint64_t*>(ends_ + 1);
  }
  WordRing(const WordRing&) = delete;
  WordRing& operator=(const WordRing&) = delete;
  ~WordRing() { ::munmap(ends_, nr_bytes()); }

  /// True in a forked child whose kernel is too old to have emptied it.
  bool is_parents() const { return ends_->owner != 0 && ends_->owner != ::getpid(); }

  /// For its user to count what did not fit.
  std::atomic<std::uint64_t>& nr_lost() noexcept { return ends_->nr_lost; }

  /// The position of a new record of `size` words, the first of which is the ring's own.
  std::optional<std::uint64_t> reserve(std::size_t size) noexcept {
    std::uint64_t head = ends_->head.load(std::memory_order_relaxed);
    do {
      // A sum and not a difference, as the reader may already be past a `head` that is out of date.
      if (head + size > ends_->tail.load(std::memory_order_acquire) + mask_ + 1) return std::nullopt;
    } while (!ends_->head.compare_exchange_weak(head, head + size, std::memory_order_relaxed));
    return head;
  }

  [[gnu::always_inline]] void put(std::uint64_t position, const void* bytes, std::size_t size) noexcept {
    const std::size_t start = position & mask_, room = (mask_ + 1 - start) * sizeof(std::uint64_t);
    if (size <= room) [[likely]] {
      std::memcpy(&words_[start], bytes, size);
      return;
    }
    std::memcpy(&words_[start], bytes, room);
    std::memcpy(words_, static_cast<const char*>(bytes) + room, size - room);
  }

  void publish(std::uint64_t position, std::size_t size) noexcept {
    __atomic_store_n(&words_[position & mask_], size, __ATOMIC_RELEASE);
  }

  /// The end of what has been reserved so far.
  std::uint64_t end() const { return ends_->head.load(std::memory_order_relaxed); }

  /// Copies the oldest records that are published and start before `end`, for as long as they fit in `room`.
  /// Returns their words. A first record that does not fit makes `room` larger.
  std::span<const std::uint64_t> peek(std::uint64_t end, std::size_t most_records,
                                      std::vector<std::uint64_t>& room) const {
    const std::uint64_t tail = ends_->tail.load(std::memory_order_relaxed);
    std::size_t size = 0;
    for (; most_records > 0 && tail + size < end; --most_records) {
      const std::uint64_t more = __atomic_load_n(&words_[(tail + size) & mask_], __ATOMIC_ACQUIRE);
      if (size == 0 && more > room.size()) room.resize(more);
      if (more == 0 || size + more > room.size()) break;
      size += more;
    }
    const std::size_t start = tail & mask_, before_wrap = std::min(size, mask_ + 1 - start);
    std::copy_n(words_, size - before_wrap, std::copy_n(&words_[start], before_wrap, room.data()));
    return {room.data(), size};
  }

  /// Frees the oldest records, which have `size` words in all.
  void pop(std::size_t size) {
    const std::uint64_t tail = ends_->tail.load(std::memory_order_relaxed);
    const std::size_t start = tail & mask_, before_wrap = std::min(size, mask_ + 1 - start);
    std::fill_n(&words_[start], before_wrap, 0);
    std::fill_n(words_, size - before_wrap, 0);
    ends_->tail.store(tail + size, std::memory_order_release);
  }

 private:
  static_assert(std::atomic<std::uint64_t>::is_always_lock_free);

  /// All zeros are an empty ring.
  struct Ends {
    std::atomic<std::uint64_t> head = 0, nr_lost = 0;
    alignas(64) std::atomic<std::uint64_t> tail = 0;  // In a cache line that writers do not change.
    pid_t owner = 0;
  };

  std::size_t nr_bytes() const { return sizeof(Ends) + (mask_ + 1) * sizeof(std::uint64_t); }

  std::size_t mask_;
  Ends* ends_;
  std::uint64_t* words_;
};

}  // namespace PERFHIST_NAMESPACE::detail
