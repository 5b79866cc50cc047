#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "perfhist/detail/base/access.hpp"
#include "perfhist/sample.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE {

namespace detail {
struct EvlistState;
struct EvselRows;
}  // namespace detail

/// Events that were counted together, and that perf shows side by side.
struct EventGroup {
  std::uint32_t leader = kNone;  ///< The index of its first evsel; `kNone` for no group.
  std::string name = {};         ///< May be empty.
};

/// One event and its rows: (context, stack) -> count and period. It belongs to an `Evlist`, and a write to
/// the evsel counts as a write to that evlist.
class Evsel {
 public:
  Evsel(Evsel&&) = default;

  /// Adds nothing if it fails or throws. A repeated sample allocates nothing.
  Status add(const Sample& sample);

  /// The same for many, which is faster. It stops at the first that fails, and the error says which. Those
  /// before it stay, even if it throws.
  Status add_all(std::span<const Sample> samples);

  const std::string& name() const { return name_; }
  /// Of the period, such as "nanoseconds".
  const std::string& unit() const { return unit_; }
  /// In units of 1/`scale()`.
  const Weight& total() const;
  std::int64_t scale() const;
  std::size_t nr_rows() const;
  /// Whether any sample came with a callchain, kept or not.
  bool has_callchains() const;
  /// Whether any sample came with a branch stack, and whether any of those counts cycles.
  bool has_branches() const;
  bool has_cycles() const;
  /// Its stacks were unwound from DWARF, so perf would show their inlined frames.
  bool is_unwound() const;
  /// Its profile names it as the event to show first.
  bool is_default() const;
  /// Each sample lasts for its period.
  bool has_spans() const;
  /// Its figures were scaled up from sampled allocations.
  bool is_estimate() const;
  /// Its samples are changes to an amount, as those of `inuse_space` are.
  bool is_level() const;
  /// The time log has samples of it, even if its rows have faded.
  bool is_logged() const;
  const EventGroup& group() const { return group_; }
  /// Its position among the evsels of its evlist.
  std::uint32_t index() const { return index_; }

 private:
  friend struct detail::Access;
  Evsel(detail::EvlistState& state, std::uint32_t index, std::string name, std::string unit);

  detail::EvlistState* state_;
  detail::EvselRows* rows_;
  std::uint32_t index_;
  EventGroup group_;
  std::string name_;
  std::string unit_;
};

}  // namespace PERFHIST_NAMESPACE

#ifndef PERFHIST_COMPILED
#include "perfhist/impl/evsel.ipp"
#endif
