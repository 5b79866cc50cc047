#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "analysis/waits/wait_graph.hpp"
#include "perfhist/detail/port/span_check.hpp"
#include "perfhist/detail/snapshot/stream_data.hpp"
#include "perfhist/detail/view/request_index.hpp"

namespace PERFHIST_NAMESPACE::requests {

using namespace detail;

/// The logged samples of an event that lasts, of one that does not, or of both, by thread and in nanoseconds.
class ThreadSamples {
 public:
  /// The rows of both events are numbered together.
  struct Row {
    std::span<const LocationId> path = {};  ///< Leaf first. Empty if the view hides it.
    ContextId context = kNoId;
    ThreadState state = ThreadState::running;
    bool is_exact = false;  ///< Its times were measured, and not sampled.
  };

  /// Either event may be null. `index` tells how long the samples of an event in another unit stand for.
  Status collect(Evsel* lasting, Evsel* sampled, const ViewOptions& view, RequestIndex& index);

  const Row& row(std::uint32_t id) const { return rows_[id]; }
  std::size_t nr_rows() const { return rows_.size(); }
  const TimeReach& reach() const { return reach_; }
  bool has_waits() const { return has_waits_; }
  bool has_estimated_times() const { return has_estimated_times_; }
  /// Null with no wake-ups.
  waits::WaitGraph* wakeups() { return has_wakeups_ ? &graph_ : nullptr; }

  /// Calls `visit(row, nanoseconds, samples)` for what a thread did from `start` to before `end`. A sample
  /// that a switch has cut short counts as a part of one, and one that stands for several ticks as one.
  template <typename Visit>
  void for_each(std::int32_t tid, std::uint64_t start, std::uint64_t end, const Visit& visit) const {
    for (const waits::WaitGraph::Span& span : graph_.spans_of(tid, start, end)) {
      const auto part = static_cast<double>(std::min(end, span.end) - std::max(start, span.start));
      visit(span.row, part, part / std::max(static_cast<double>(span.end - span.start), usual_length_));
    }
    const auto thread = moments_.find(tid);
    if (thread == moments_.end()) return;
    for (auto at = std::ranges::lower_bound(thread->second, start, {}, &Moment::time);
         at != thread->second.end() && at->time < end; ++at)
      visit(at->row, at->period * nanoseconds_in_unit_, 1.0);
  }

 private:
  struct Moment {
    std::uint64_t time;
    double period;
    std::uint32_t row;
  };

  Status add_rows(Evsel& evsel, const ViewOptions& view);
  void add_lasting(const Evsel& evsel);
  void add_moments(const Evsel& evsel, std::uint32_t first_row);
  Status find_rate(const Evsel& evsel, RequestIndex& index);

  std::vector<Row> rows_;
  Arena<LocationId> copies_;
  waits::WaitGraph graph_;
  std::unordered_map<std::int32_t, std::vector<Moment>> moments_;
  TimeReach reach_;
  double usual_length_ = 1, nanoseconds_in_unit_ = 1;
  bool has_waits_ = false, has_wakeups_ = false, has_estimated_times_ = false;
};

}  // namespace PERFHIST_NAMESPACE::requests
