// This process's own memory, of which any part may be unmapped at any moment. All of `self/` is
// async-signal-safe, but for `errno`, which its entry points keep with a `KeptErrno`.
#pragma once
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <span>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::self {

/// Copies up to the first byte that cannot be read, and returns how many it has copied. It never faults.
std::size_t copy_memory(std::uint64_t address, std::span<char> buffer);

template <typename Value>
bool copy_value(std::uint64_t address, Value& value) {
  return copy_memory(address, {reinterpret_cast<char*>(&value), sizeof value}) == sizeof value;
}

/// The end of the calling thread's own stack, if `address` lies in that, or else 0. All between the two can
/// be read directly.
std::uint64_t end_of_own_stack(std::uint64_t address);

struct KeptErrno {
  KeptErrno() = default;
  KeptErrno(const KeptErrno&) = delete;
  KeptErrno& operator=(const KeptErrno&) = delete;
  ~KeptErrno() { place = value; }

  int& place = errno;
  int value = place;
};

}  // namespace PERFHIST_NAMESPACE::self
