// How samples of this very process get the maps that were true when they were taken.
#pragma once
#include <atomic>
#include <cstdint>
#include <span>

#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// An object that may be unloaded, as it was when a sample was taken in it.
struct CodeStamp {
  std::uint64_t mark, start, end;
};

/// Writes the stamps of a sample's addresses, and returns how many, or -1 if `pid` is another process.
using CodeStamper = int (*)(std::int32_t pid, std::span<const std::uint64_t> addresses,
                            std::span<CodeStamp> room) noexcept;

/// Null until this process profiles itself. A ring knows no evlist, and a process has one loader, so it is
/// global. It is async-signal-safe.
inline std::atomic<CodeStamper> stamp_own_code = nullptr;

class CodeFollower {
 public:
  virtual ~CodeFollower() = default;

  /// Changes its process's maps to those of a sample. `stamps` is as in `ReaderHints`.
  virtual void catch_up(std::span<const std::uint64_t> addresses,
                        const std::span<const CodeStamp>* stamps) = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail
