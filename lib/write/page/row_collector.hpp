#pragma once
#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "analysis/base/path_walker.hpp"
#include "perfhist/hist_entry_ops.hpp"
#include "write/page/call_paths.hpp"
#include "write/page/contexts.hpp"
#include "write/page/time_slices.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Entry ops that make a path of each row, with the slices that it has samples in.
class RowCollector {
 public:
  /// The number that an entry gets with its first row, from 1.
  using Extension = std::uint32_t;

  RowCollector(FunctionIds& ids, CallPaths& paths, const std::optional<TimeSlices>& slices, bool has_chains)
      : ids_(ids), frame_ids_(ids), paths_(paths), slices_(slices), has_chains_(has_chains) {}

  /// Needs `HistsOptions::frame_numbers`.
  Status add_row(Extension& entry, const Row& row) {
    for (const Frame& frame : row.frames) {
      functions_.push_back(LocationId{has_chains_ ? frame_ids_.of(frame) : 0});
      is_inlined_.push_back(frame.inlined);
    }
    cells_.clear();
    const auto add_cell = [&](std::uint32_t slice, const Weight& weight) {
      if (cells_.empty() || cells_.back().slice != slice) cells_.push_back({slice, {}});
      cells_.back().weight += weight;
    };
    slices_ ? slices_->cut(row, add_cell) : add_cell(0, row.weight);

    const auto numbers = row.frame_numbers.first(has_chains_ ? row.frame_numbers.size() : 0);
    std::ranges::transform(numbers, paths_.add(numbers.size(), cells_).begin(),
                           [&](std::uint32_t frame) { return functions_[frame]; });
    const auto called =
        std::ranges::find_if(numbers, [&](std::uint32_t frame) { return !is_inlined_[frame]; });
    if (entry == 0) entry = ++nr_entries_;
    added_.push_back({entry, static_cast<std::uint32_t>(called - numbers.begin())});
    return {};
  }

  /// Gives each path the context and the function of its entry, whose keys are known only now.
  void complete_paths(const ExtendedHists<Extension>& extended, std::uint32_t side,
                      Contexts& contexts) const {
    const Hists& hists = extended.hists;
    PathWalker walker(hists, ids_);
    std::vector<std::pair<std::uint32_t, std::uint32_t>> by_number(nr_entries_ + 1);
    for (std::uint32_t entry = 0; entry < hists.size(); ++entry)
      by_number[extended.extensions[entry]] = {contexts.of(side, hists, entry), walker.self_of(entry)};
    for (std::size_t index = paths_.size() - added_.size(); const Added& row : added_) {
      const auto [context, self] = by_number[row.entry];
      paths_.complete(index++, self, row.nr_inlined, context, hists.totals().base);
    }
  }

 private:
  struct Added {
    std::uint32_t entry, nr_inlined;
  };

  FunctionIds& ids_;
  FrameIds frame_ids_;
  CallPaths& paths_;
  const std::optional<TimeSlices>& slices_;
  bool has_chains_;
  std::vector<LocationId> functions_;  // These two go by the number of a frame.
  std::vector<bool> is_inlined_;
  std::vector<CallPaths::Cell> cells_;  // Of the latest row.
  std::vector<Added> added_;
  std::uint32_t nr_entries_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::write
