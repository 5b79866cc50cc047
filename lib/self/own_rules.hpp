// The unwind rules of this process's code, read from its memory and kept in two caches.
#pragma once
#include <array>
#include <atomic>
#include <cstdint>

#include "arch/native.hpp"
#include "self/loaded_code.hpp"

namespace PERFHIST_NAMESPACE::self {

/// The usual rule, in one word with the key that it is for: the frame's address is an offset from the stack
/// or frame pointer, and the return address and perhaps the frame pointer are saved below it.
struct ShortRule {
  enum Kind : std::uint8_t { kNone, kFromStackPointer, kFromFramePointer, kOutermost };
  static constexpr unsigned kIndexBits = 15, kRuleBits = 31;

  static std::atomic<std::uint64_t>& slot_of(std::uint64_t key) { return cache[key % cache.size()]; }
  static ShortRule at(std::uint64_t key) { return {slot_of(key).load(std::memory_order_relaxed)}; }

  bool is_for(std::uint64_t key) const { return word >> kRuleBits == key >> kIndexBits; }
  std::uint64_t frame_offset() const { return static_cast<std::uint16_t>(word); }
  Kind kind() const { return static_cast<Kind>(word >> 16 & 3); }
  /// How far below the frame's address these are saved. The frame pointer is unchanged if its depth is 0.
  std::uint64_t frame_pointer_depth() const { return (word >> 18 & 127) * 8; }
  std::uint64_t return_address_depth() const {
    return arch::native().has_link_register() ? (word >> 25 & 63) * 8 : 8;
  }

  std::uint64_t word;

  static inline std::array<std::atomic<std::uint64_t>, std::size_t{1} << kIndexBits> cache;
};

/// The key of the rule for the byte before `next`. In permanent code it is `next` itself, a return address.
inline std::uint64_t key_of(std::uint64_t next, const LoadedCode& code) { return next ^ code.mark >> 16; }

/// False if `code`, which covers the address, has no rule there.
bool find_own_rule(std::uint64_t address, const LoadedCode& code, detail::UnwindRule& rule);

}  // namespace PERFHIST_NAMESPACE::self
