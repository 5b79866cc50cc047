#pragma once
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "perfhist/filter.hpp"
#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE {

/// When two frames of a callchain or stream are the same.
enum class FrameKey : std::uint8_t {
  function,  ///< The same function; with no symbol, the same address.
  address,   ///< The same offset in the same object.
  srcline,   ///< The same function, file name and line; with no line, the same offset in it.
};

/// What the rows of a snapshot are. All but the first come from branch stacks.
enum class Table : std::uint8_t {
  samples,
  /// Each branch, as a sample of period 1 at its target. Its frames are the target and the source, and a
  /// filter of frames passes if either does.
  branches,
  /// Each sample, with a chain of its branches (target, then source; newest first) and then its stack. A loop
  /// stands once, with its trips counted. Streams leave the stack out.
  histories,
  /// Each run of a basic block, with its cycles as the period. Its frames are the branch that ends it and, if
  /// that is known and in the same function, its start.
  blocks,
};

/// The bit of `dimension` that an evlist must keep for this table, or 0.
constexpr std::uint32_t dimension_of(Table table) {
  switch (table) {
    case Table::branches: return dimension::branches;
    case Table::histories: return dimension::histories;
    case Table::blocks: return dimension::blocks;
    default: return 0;
  }
}

/// Which inlined functions are frames of a chain. A sample's own entry does not depend on `expanded`.
enum class Inlines : std::uint8_t {
  as_given,  ///< Those that came as named frames.
  expanded,  ///< Also those at each address, from its debug information.
  hidden,    ///< None: what they did counts for the function that they are in.
};

/// Shows the object whose name is `from`, or every object if there is none, under the name `to`.
struct DsoAlias {
  std::optional<std::string> from = {};
  std::string to = {};
};

/// Which samples and frames a snapshot is made from.
struct ViewOptions {
  FrameKey frame_key = FrameKey::function;
  std::uint32_t max_stack = 0;   ///< Keep only this many innermost frames; 0 for all.
  bool hide_unresolved = false;  ///< Leave out samples and frames that have no symbol.
  bool exclude_other = false;    ///< Hide samples with no frame that matches `parent`.
  /// For the `parent` sort key: a regular expression.
  std::string parent = "^sys_|^do_page_fault";
  /// The outermost frame that matches this becomes the sample's leaf, and what it called is dropped.
  std::optional<std::string> ignore_callees = {};
  std::vector<Filter> filters = {};
  bool relative = false;  ///< Shares are of the visible samples, not of all.
  Table table = Table::samples;
  Inlines inlines = Inlines::as_given;
  /// For comparing builds and runs. A name loses what is numbered afresh each time, such as `.isra.0`.
  /// Functions of one name in one object are one, unless their files or such numbers tell them apart. All
  /// places of an object that have no symbol are one, and all JIT code is one object. An address counts from
  /// its function's start.
  bool by_name = false;
  std::vector<DsoAlias> aliases = {};
  bool exact_names = false;  ///< With `by_name`: names stay whole.
  /// A blocked thread's stack ends at the program's own function that waited, without the kernel and the C
  /// library. A preempted one's ends in user code.
  bool waits_in_callers = false;
  /// A regular expression. Frames that match drop out of the stacks of samples, and their callers take their
  /// self. A stack with none left is `[hidden]`.
  std::optional<std::string> hide = {};
  /// If not, the events of a heap hide `malloc`, `operator new`, their kin and what they call.
  bool shows_allocators = false;

  bool has_window() const {
    return std::any_of(filters.begin(), filters.end(),
                       [](const Filter& f) { return f.kind == FilterKind::window; });
  }
};

/// What a snapshot was made from.
struct Totals {
  Weight all = {};  ///< Hidden samples included.
  Weight visible = {};
  Weight unresolved = {};  ///< Of the visible, those at a place with no symbol. Zero if no symbol was needed.
  /// What shares are of: the period of all, or if relative of the visible, with negative rows by magnitude.
  std::int64_t base = 0;
  std::int64_t scale = 1;  ///< Counts and periods are in units of 1/`scale`.
  Weight unmapped = {};    ///< Of all, those at an address that no mapping covered and no symbolizer named.

  /// `period` as a share, where 1 is all.
  double share(std::int64_t period) const {
    return base != 0 ? static_cast<double>(period) / static_cast<double>(base) : 0;
  }
};

}  // namespace PERFHIST_NAMESPACE
