// The parts of a page's data. script/data.js describes each member.
#pragma once
#include <algorithm>
#include <cmath>
#include <span>

#include "report/base/json.hpp"
#include "report/model/pairing.hpp"
#include "report/page/function_ids.hpp"
#include "report/page/page.hpp"

namespace PERFHIST_NAMESPACE::report {

/// The samples of one event that a reader can choose: all of them, a command's or a thread's.
struct Scope {
  const Page& page;
  const EventSet& events;
  ph_view_opts view;
  double detail;  ///< This scope's fraction of the size budget, up to 1.
  FunctionIds& ids;

  bool keeps_chains() const { return (page.kept & PH_DIM_CALLCHAIN) != 0; }

  /// A hists for each side, paired. `flags` all need callchains, and are left out if there are none.
  Diff<Hists> create_hists(const char* sort, std::uint32_t flags = 0) const {
    if (!keeps_chains()) flags = 0;
    std::vector<Hists> sides;
    for (const Event& event : events)
      sides.emplace_back(
          event.evsel,
          ph_hists_opts{.sz = sizeof(ph_hists_opts), .sort = sort, .view = &view, .flags = flags});
    const ph_diff_opts opts{.sz = sizeof opts, .order = static_cast<std::uint32_t>(events.size() - 1)};
    return {std::move(sides), ph_hists__create_diff, events.size() > 1 ? &opts : &kInOwnOrder};
  }

  /// How many items this scope may write: its fraction of `most`, but at least `least`.
  std::size_t room(std::size_t most, std::size_t least) const {
    return std::max(least, static_cast<std::size_t>(detail * static_cast<double>(most)));
  }

 private:
  static constexpr ph_diff_opts kInOwnOrder{.sz = sizeof(ph_diff_opts), .compute = PH_DIFF_SHARE};
};

/// The largest magnitude of an entry's shares.
template <class Side>
double largest_share(const Diff<Side>& diff, std::uint32_t entry) {
  double largest = 0;
  for (std::uint32_t side = 0; side < diff.nr_sides(); ++side)
    largest = std::max(largest, std::abs(diff.value(entry, side).share));
  return largest;
}

/// The `most` entries that are largest on any side, largest first.
template <class Side>
std::vector<std::uint32_t> largest_entries(const Diff<Side>& diff, std::size_t most) {
  std::vector<std::pair<double, std::uint32_t>> ranked;
  for (std::uint32_t entry = 0, end = diff.size(); entry < end; ++entry)
    ranked.emplace_back(-largest_share(diff, entry), entry);
  std::ranges::sort(ranked);
  std::vector<std::uint32_t> entries;
  for (const auto& [share, entry] : std::span(ranked).first(std::min(most, ranked.size())))
    entries.push_back(entry);
  return entries;
}

// Below, `functions` is sorted by dso and symbol, and counts children. `down` has one entry, with all chains
// from caller to callee.

/// Writes the members "down" and "up".
void write_flames(Json& json, const Scope& scope, const Diff<Hists>& functions, const Diff<Hists>& down);
/// Writes the members "functions" and "calls".
void write_functions(Json& json, const Scope& scope, const Diff<Hists>& functions, const Diff<Hists>& down);
/// Writes the members "streams" and "blocks".
void write_paths(Json& json, const Scope& scope);

}  // namespace PERFHIST_NAMESPACE::report
