#pragma once
#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "analysis/base/path_walker.hpp"
#include "write/base/number_text.hpp"
#include "write/page/call_paths.hpp"
#include "write/page/contexts.hpp"
#include "write/page/time_slices.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Entry ops that make a path of each row, with the slices that it has samples in.
class RowCollector {
 public:
  RowCollector(FunctionIds& ids, CallPaths& paths, const std::optional<TimeSlices>& slices, bool has_chains)
      : ids_(ids), frame_ids_(ids), paths_(paths), slices_(slices), has_chains_(has_chains) {}

  /// An entry's extension is the number that it gets with its first row, from 1.
  ph_hist_entry_ops ops() {
    return {.size = sizeof(std::uint32_t), .ctx = this, .add_row = [](void* self, void* ext, const Row* row) {
              static_cast<RowCollector*>(self)->add(*row, *static_cast<std::uint32_t*>(ext));
              return 0;
            }};
  }

  /// Gives the paths what their entries tell.
  void complete_paths(const Hists& hists, std::uint32_t side, Contexts& contexts) const {
    PathWalker walker(hists, ids_);
    std::vector<std::pair<std::uint32_t, std::uint32_t>> by_number(nr_entries_ + 1);
    for (std::uint32_t entry = 0; entry < hists.size(); ++entry) {
      by_number[*static_cast<const std::uint32_t*>(receive<const void>(
          ph_hists__ext, hists.handle(), entry))] = {contexts.of(side, hists, entry), walker.self_of(entry)};
    }
    for (std::size_t index = paths_.size() - rows_.size(); const Row& row : rows_) {
      const auto [context, self] = by_number[row.entry];
      paths_.complete(index++, self, row.nr_inlined, context,
                      std::abs(percent_of(row.period, hists.totals().base)));
    }
  }

 private:
  struct Row {
    std::uint32_t entry, nr_inlined;
    std::int64_t period;
  };

  void add(const Row& row, std::uint32_t& entry) {
    for (const Frame& frame : std::span(row.frames, row.depth)) {
      functions_.push_back(has_chains_ ? frame_ids_.of(frame) : 0);
      is_inlined_.push_back(frame.inlined);
    }
    const std::span numbers(row.frame_numbers, has_chains_ ? row.nr_frame_numbers : 0);
    std::ranges::transform(numbers, paths_.add(numbers.size()).rbegin(),
                           [&](std::uint32_t frame) { return functions_[frame]; });
    const auto add_cell = [&](std::uint32_t slice, std::int64_t count, std::int64_t period) {
      paths_.add_cell({slice, count, period});
    };
    slices_ ? slices_->cut(row, add_cell) : add_cell(0, row.count, row.period);
    const auto called =
        std::ranges::find_if(numbers, [&](std::uint32_t frame) { return !is_inlined_[frame]; });
    if (entry == 0) entry = ++nr_entries_;
    rows_.push_back({entry, static_cast<std::uint32_t>(called - numbers.begin()), row.period});
  }

  FunctionIds& ids_;
  FrameIds frame_ids_;
  CallPaths& paths_;
  const std::optional<TimeSlices>& slices_;
  bool has_chains_;
  std::vector<std::uint32_t> functions_;  // These two go by the number of a frame.
  std::vector<bool> is_inlined_;
  std::vector<Row> rows_;
  std::uint32_t nr_entries_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::write
