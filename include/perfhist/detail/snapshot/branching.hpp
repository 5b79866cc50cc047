#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "perfhist/detail/base/prefetch.hpp"
#include "perfhist/detail/snapshot/hists_data.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The paths that go on with one frame, each range already moved past it.
struct PathBranch {
  std::uint32_t frame = 0;  ///< A class of `HistsData::frames`.
  Weight total = {};
  std::vector<PathRange> ranges = {};
};

/// Follows ranges of paths one frame further, in chain order. While the paths of a range agree, a step costs
/// the same however many they are.
class Branching {
 public:
  explicit Branching(const HistsData& data) : data_(data) {}

  /// The ranges that an entry's tree starts from.
  std::vector<PathRange> ranges_of(EntryId entry) const {
    std::vector<PathRange> ranges;
    std::size_t size = data_.own_paths_by_entry[entry].size();
    for (const CallerRanges& part : data_.caller_ranges) size += part.by_entry[entry].size();
    ranges.reserve(size);
    for (const CallerRanges& part : data_.caller_ranges) {
      for (const std::uint32_t id : part.by_entry[entry]) ranges.push_back(part.ranges[id].range);
    }
    const bool from_root = data_.options.chain_order == ChainOrder::caller;
    for (const std::uint32_t path : data_.own_paths_by_entry[entry])
      ranges.push_back({path, path + 1, from_root ? 0 : data_.paths[path].depth - 1});
    return ranges;
  }

  /// Takes a step. Then `ended` and `branches` tell what became of the paths.
  void advance(std::span<const PathRange> ranges) {
    steps_.clear();
    places_.clear();
    ended_ = {};
    any_ended_ = false;
    for (std::size_t index = 0; index < ranges.size(); ++index) {
      if (index + 2 * kPathsAhead < ranges.size()) {
        prefetch_line(&data_.paths[ranges[index + 2 * kPathsAhead].begin]);
        prefetch_line(&data_.paths[ranges[index + 2 * kPathsAhead].end].weight);
      }

      const PathRange& range = ranges[index];
      if (data_.options.chain_order == ChainOrder::caller) {
        advance_to_callees(range);
      } else if (range.position == kNone) {  // Past the root.
        end(range.begin, range.end);
      } else {
        add_step(range, range.position - 1);
      }
    }
    // The loop above has conditions, which would stop the processor from overlapping these loads.
    for (std::size_t index = 0; index < steps_.size(); ++index)
      steps_[index].frame = data_.frames.class_of(*places_[index]);
    gather_steps();
  }

  /// For branch histories: the statistics of the frame that `ranges` were just moved past.
  BranchStats stats_behind(std::span<const PathRange> ranges) const {
    FrameSums sums;
    for (PathRange range : ranges) {
      data_.options.chain_order == ChainOrder::caller ? --range.position : ++range.position;
      data_.paths.add_sums(range, sums);
    }
    return sums.means();
  }

  bool any_ended() const { return any_ended_; }
  const Weight& ended() const { return ended_; }

  /// Whether all paths went on, with the same frame.
  bool is_straight() const {
    return !any_ended_ && !steps_.empty() && steps_.front().frame == steps_.back().frame;
  }

  /// For a straight step: moves `ranges` on and returns the frame.
  std::uint32_t follow(std::vector<PathRange>& ranges) const {
    ranges.clear();
    for (const Step& step : steps_) ranges.push_back(step.range);
    return steps_.front().frame;
  }

  /// The branches whose total `keeps` accepts, in no particular order.
  template <typename Keeps>
  std::vector<PathBranch> branches(const Keeps& keeps) const {
    std::vector<PathBranch> kept;
    for (std::size_t begin = 0, end = 0; begin < steps_.size(); begin = end) {
      PathBranch branch{.frame = steps_[begin].frame};
      for (; end < steps_.size() && steps_[end].frame == branch.frame; ++end)
        branch.total += steps_[end].weight;
      if (!keeps(branch.total)) continue;
      branch.ranges.reserve(end - begin);
      for (std::size_t index = begin; index < end; ++index) branch.ranges.push_back(steps_[index].range);
      kept.push_back(std::move(branch));
    }
    return kept;
  }

 private:
  struct Step {
    std::uint32_t frame;
    PathRange range;
    Weight weight;
  };

  void advance_to_callees(PathRange rest) {
    for (std::uint32_t next = 0; rest.begin < rest.end; rest.begin = next) {
      next = data_.paths.branch_end(rest);
      if (data_.paths[rest.begin].depth == rest.position) {
        end(rest.begin, next);
      } else {
        add_step({rest.begin, next, rest.position}, rest.position + 1);
      }
    }
  }

  void end(std::uint32_t begin, std::uint32_t end) {
    ended_ += data_.paths.weight(begin, end);
    any_ended_ = true;
  }

  void add_step(const PathRange& range, std::uint32_t next_position) {
    prefetch_line(places_.emplace_back(&data_.paths[range.begin].at(range.position)));
    steps_.push_back(
        {kNone, {range.begin, range.end, next_position}, data_.paths.weight(range.begin, range.end)});
  }

  /// Brings steps with the same frame together. There are seldom more than a few frames.
  void gather_steps() {
    auto rest = steps_.begin();
    for (int round = 0; round < 4 && rest != steps_.end(); ++round) {
      rest = std::partition(rest, steps_.end(),
                            [frame = rest->frame](const Step& s) { return s.frame == frame; });
    }
    std::sort(rest, steps_.end(), [](const Step& a, const Step& b) { return a.frame < b.frame; });
  }

  const HistsData& data_;
  std::vector<Step> steps_;
  std::vector<const LocationId*> places_;  // Where each step's frame is stored.
  Weight ended_;
  bool any_ended_ = false;
};

}  // namespace PERFHIST_NAMESPACE::detail
