#pragma once
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "analysis/summary/summary.hpp"
#include "perfhist/detail/base/partition.hpp"
#include "perfhist/detail/view/selection.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// Finds the functions that matter among an event's rows, and tells the program's own from those of
/// libraries.
class HotspotFinder {
 public:
  /// The view must outlive it.
  HotspotFinder(Evsel& event, const ViewOptions& view, detail::Selection& selection);

  /// `period_of` says how much of each row counts.
  /// Every wait ends in the scheduler, so with `is_of_waits` its system call counts as its leaf.
  Hotspots find(const std::function<std::int64_t(const detail::SelectedRow&)>& period_of,
                std::size_t max_listed, bool is_of_waits = false);

 private:
  /// A stack's own frames are those of the highest kind that it has.
  enum class Kind : std::uint8_t { unnamed, kernel, library, program, script_library, script };

  struct Function {
    Kind kind;
    std::int64_t self = 0, total = 0, charged = 0;
    std::uint32_t latest_row = kNone, listed_own = kNone, listed_by_self = kNone;
  };
  class Details;

  std::uint32_t function_at(detail::LocationId location);
  Kind kind_at(detail::LocationId location) const;
  void find_interpreters();
  /// Sets `own_` to the indexes of the row's own frames, leaf first.
  void list_own_frames(std::span<const detail::LocationId> path);
  std::vector<std::uint32_t> largest(std::int64_t Function::* figure, std::size_t count);
  Hotspot hotspot_of(std::uint32_t id, std::int64_t charged, const Details& details);
  using NameAndDso = std::pair<std::uint32_t, std::uint32_t>;
  NameAndDso key_of(detail::LocationId location);
  /// A stored profile may mark a leaf as inlined. As in a report, it joins the real function of its name.
  detail::LocationId leaf_of(const detail::SelectedRow& row);
  detail::LocationId system_call_of(const detail::SelectedRow& row);
  std::string name_of(std::uint32_t id) const;

  Evsel& event_;
  detail::EvlistState& state_;
  detail::Selection& selection_;
  detail::Naming naming_;
  detail::Places places_;
  detail::Partition<detail::LocationId> classes_;
  std::map<NameAndDso, detail::LocationId> real_leaves_;
  std::vector<Function> functions_;
  std::vector<bool> is_interpreter_;  // By object.
  std::vector<std::uint32_t> own_;
};

}  // namespace PERFHIST_NAMESPACE::analysis
