#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

#include "perfhist/detail/store/maps.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Code that a JIT placed or moved. It covers its range from `time` on.
struct CodeLoad {
  std::uint64_t time = 0;
  std::uint64_t start = 0, end = 0;
  std::uint64_t offset = 0;  ///< Of the code in the log's object.
  /// 0, unless a forked child wrote it to the file that it has inherited. Then it is the child's pid.
  std::int32_t child = 0;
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
  /// Of the process that made the file, in that process's own namespace.
  virtual std::int32_t pid() const = 0;

  Map map_of(const CodeLoad& code) const { return {code.start, code.end, code.start - code.offset, dso()}; }
};

/// Whether a file has a symbol at an offset.
using SymbolTest = std::function<bool(const SharedDso&, std::uint64_t)>;

/// Maps a function of a log, unless a mapped file names it: node also lists the builtins in its own binary.
inline void add_code(Maps& maps, Map code, const SymbolTest& has_symbol) {
  const Map* below = maps.find(code.start);
  if (below == nullptr || below->dso->kind != DsoKind::file ||
      !has_symbol(below->dso, code.start - below->bias))
    maps.insert(std::move(code));
}

}  // namespace PERFHIST_NAMESPACE::detail
