#pragma once
#include <cstddef>
#include <cstdint>

#include "perfhist/detail/store/maps.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Code that a JIT placed or moved. It covers its range from `time` on.
struct CodeLoad {
  std::uint64_t time = 0;
  std::uint64_t start = 0, end = 0;
  std::uint64_t offset = 0;  ///< Of the code in the log's object.
};

/// What a JIT says it has compiled, in order: a jitdump. It may still grow.
class CodeLog {
 public:
  virtual ~CodeLog() = default;

  virtual const SharedDso& dso() const = 0;
  /// Reads what is new, and returns the number of loads so far.
  virtual std::size_t update() = 0;
  virtual CodeLoad load(std::size_t index) const = 0;
  /// Whether times are the CPU's ticks. If not, they are nanoseconds of CLOCK_MONOTONIC.
  virtual bool counts_ticks() const = 0;

  Map map_of(const CodeLoad& code) const { return {code.start, code.end, code.start - code.offset, dso()}; }
};

}  // namespace PERFHIST_NAMESPACE::detail
