#pragma once
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>

#include "perfhist/detail/store/ids.hpp"
#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// What a sampled allocation has added to its row.
struct LiveBlock {
  Weight weight;
  RowId row;
};

/// The sampled allocations that are live, by address. It has one writer, and `may_have` takes no lock. It
/// never calls `malloc`, so a hook of that cannot find it half changed.
class PointerTable {
 public:
  static constexpr std::size_t kNrMarks = 16384;

  /// `marks` is as in `HeapOptions`.
  explicit PointerTable(std::uint8_t* marks = nullptr) : marks_(marks) { resize(kLeastBits); }
  PointerTable(const PointerTable&) = delete;
  PointerTable& operator=(const PointerTable&) = delete;
  ~PointerTable() {
    for (unsigned bits = 0; bits < by_bits_.size(); ++bits) {
      if (by_bits_[bits] != nullptr) ::munmap(by_bits_[bits], bytes_for(bits));
    }
  }

  /// A first test for any thread, which settles nearly every address that is not there. It calls nothing, so
  /// that its callers need save no register.
  [[gnu::always_inline]] bool surely_lacks(std::uint64_t address) const noexcept {
    const std::uint64_t layout = layout_.load(std::memory_order_acquire);
    const Key& home = by_bits_[bits_of(layout)][home_of(address, bits_of(layout))];
    // While an entry is in the table, its home slot is never empty.
    return home.load(std::memory_order_acquire) == 0 && layout_.load(std::memory_order_relaxed) == layout;
  }

  /// For any thread. It errs only towards yes, and only while the writer moves entries, which a seqlock
  /// tells.
  bool may_have(std::uint64_t address) const noexcept {
    const std::uint64_t moves = moves_.load(std::memory_order_acquire);
    const std::uint64_t layout = layout_.load(std::memory_order_acquire);
    const Key* const keys = by_bits_[bits_of(layout)];
    const std::size_t mask = (std::size_t{1} << bits_of(layout)) - 1;
    for (std::size_t at = home_of(address, bits_of(layout));; at = (at + 1) & mask) {
      const std::uint64_t key = keys[at].load(std::memory_order_acquire);
      if (key == 0) break;
      if (key == address) return true;
    }
    return moves % 2 != 0 || moves_.load(std::memory_order_relaxed) != moves ||
           layout_.load(std::memory_order_relaxed) != layout;
  }

  std::size_t size() const { return size_; }
  std::size_t bytes() const { return bytes_for(bits()); }

  /// After this call, one `insert` does not throw.
  void reserve() {
    // Nearly all frees look for what is not there, so a small table is kept sparse.
    constexpr std::size_t kMostSparse = std::size_t{1} << 16;
    if (size_ >= nr_slots() / (nr_slots() <= kMostSparse ? 16 : 2)) resize(bits() + 1);
  }

  /// The address must be new, and not 0.
  void insert(std::uint64_t address, const LiveBlock& block) noexcept {
    place(bits(), address, block);
    count_mark(address, 1);
    ++size_;
  }

  std::optional<LiveBlock> take(std::uint64_t address) noexcept {
    Key* const keys = by_bits_[bits()];
    LiveBlock* const blocks = blocks_of(bits());
    const std::size_t mask = nr_slots() - 1;
    std::size_t hole = home_of(address, bits());
    for (; key_at(hole) != address || address == 0; hole = (hole + 1) & mask) {
      if (key_at(hole) == 0) return std::nullopt;
    }
    const LiveBlock taken = blocks[hole];
    // Later entries move back, so that no search ends early.
    bool has_moved = false;
    for (std::size_t at = (hole + 1) & mask; key_at(at) != 0; at = (at + 1) & mask) {
      if (((at - home_of(key_at(at), bits())) & mask) < ((at - hole) & mask)) continue;
      if (!has_moved) count_move();
      has_moved = true;
      keys[hole].store(key_at(at), std::memory_order_release);
      blocks[hole] = blocks[at];
      hole = at;
    }
    keys[hole].store(0, std::memory_order_release);
    if (has_moved) count_move();
    count_mark(address, -1);
    --size_;
    return taken;
  }

  /// Gives memory back if few entries are left. It does not throw, as a smaller table has been mapped before.
  void shrink() noexcept {
    while (bits() > kLeastBits && size_ < nr_slots() / 128) resize(bits() - 1);
  }

  /// Calls `visit(address, LiveBlock&)`, which may take the entry that it is given.
  template <typename Visit>
  void for_each(const Visit& visit) {
    for (std::size_t at = 0; at < nr_slots(); ++at) {
      for (std::uint64_t seen = 0; key_at(at) != 0 && key_at(at) != seen;)
        visit(seen = key_at(at), blocks_of(bits())[at]);
    }
  }

 private:
  using Key = std::atomic<std::uint64_t>;
  static constexpr unsigned kLeastBits = 11, kNrSizes = 64;

  static unsigned bits_of(std::uint64_t layout) { return layout % kNrSizes; }
  static std::size_t bytes_for(unsigned bits) { return (sizeof(Key) + sizeof(LiveBlock)) << bits; }
  static std::size_t home_of(std::uint64_t address, unsigned bits) {
    return address * 0x9e3779b97f4a7c15 >> (0 - bits) % 64;
  }

  unsigned bits() const { return bits_of(layout_.load(std::memory_order_relaxed)); }
  std::size_t nr_slots() const { return std::size_t{1} << bits(); }
  std::uint64_t key_at(std::size_t at) const { return by_bits_[bits()][at].load(std::memory_order_relaxed); }
  LiveBlock* blocks_of(unsigned bits) const {
    return reinterpret_cast<LiveBlock*>(by_bits_[bits] + (std::size_t{1} << bits));
  }
  void count_move() { moves_.store(moves_.load(std::memory_order_relaxed) + 1, std::memory_order_release); }

  /// A mark counts its entries. One that has reached its limit stays there.
  void count_mark(std::uint64_t address, int change) {
    if (marks_ == nullptr) return;
    std::uint8_t* const mark = marks_ + address / 16 % kNrMarks;
    if (*mark != UINT8_MAX)
      __atomic_store_n(mark, static_cast<std::uint8_t>(*mark + change), __ATOMIC_RELAXED);
  }

  void place(unsigned bits, std::uint64_t address, const LiveBlock& block) {
    Key* const keys = by_bits_[bits];
    std::size_t at = home_of(address, bits);
    while (keys[at].load(std::memory_order_relaxed) != 0) at = (at + 1) & ((std::size_t{1} << bits) - 1);
    blocks_of(bits)[at] = block;
    keys[at].store(address, std::memory_order_release);
  }

  /// A reader may still be in the old table, so that stays mapped, and only its pages are freed.
  [[gnu::noinline]] void resize(unsigned to) {
    if (by_bits_[to] == nullptr) {
      void* const memory =
          ::mmap(nullptr, bytes_for(to), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (memory == MAP_FAILED) throw std::bad_alloc();
      by_bits_[to] = static_cast<Key*>(memory);
    }
    const unsigned from = bits();
    if (from != 0)
      for_each([&](std::uint64_t address, const LiveBlock& block) { place(to, address, block); });
    layout_ = (layout_ / kNrSizes + 1) * kNrSizes + to;
    // That fails for locked memory.
    if (from == 0 || ::madvise(by_bits_[from], bytes_for(from), MADV_DONTNEED) == 0) return;
    for (std::size_t at = 0; at < std::size_t{1} << from; ++at)
      by_bits_[from][at].store(0, std::memory_order_release);
  }

  std::atomic<std::uint64_t> layout_ = 0;  // How often it was resized, and then the bits of its size.
  std::array<Key*, kNrSizes> by_bits_{};   // Each has its keys, and then their blocks.
  // In a cache line of their own, as they change often. `moves_` is odd while entries move.
  alignas(64) std::atomic<std::uint64_t> moves_ = 0;
  std::size_t size_ = 0;
  std::uint8_t* marks_;
};

}  // namespace PERFHIST_NAMESPACE::detail
