#pragma once
#include <map>
#include <vector>

#include "analysis/timeline/found_spike.hpp"
#include "analysis/waits/wait_graph.hpp"

namespace PERFHIST_NAMESPACE::timeline {

/// Follows the wait of a spike to its cause.
class WakeChains {
 public:
  /// `all` has every thread, whatever the timeline shows, and has listed its functions.
  explicit WakeChains(const Activity& all);

  /// For a spike that is a wait and has its cause. Gives it its wakers and ending, and adds the other threads
  /// that stopped for the same thread.
  void explain(FoundSpike& spike);

 private:
  using Span = waits::WaitGraph::Span;

  /// The pieces of a critical path that end in one thread and in one way.
  struct End {
    double amount = 0, longest = 0;
    std::vector<const Span*> chain;  // Of the longest.
    std::map<std::uint32_t, double> by_row;
    std::optional<Waker> ending;
  };

  End heaviest_end(const std::vector<const Span*>& spans, const Segment& segment);
  std::vector<const Span*> waits_of(const FoundSpike& spike) const;
  void add_other_waiters(FoundSpike& spike, std::int32_t holder);
  FoundThread part_of(const std::map<std::uint32_t, double>& by_row, const Span* waiter) const;

  const Activity& all_;
  waits::WaitGraph graph_;
};

}  // namespace PERFHIST_NAMESPACE::timeline
