#pragma once
#include <cstdint>
#include <deque>
#include <vector>

#include "perfhist/detail/evlist/add_sample.hpp"
#include "perfhist/detail/port/evsel_matcher.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The samples of a profile, read now and added to an evlist later, in time order. Their stacks and contexts
/// wait in an evlist of their own, which has no rows.
class HeldSamples {
 public:
  /// `target` may be moved only after `settle`.
  explicit HeldSamples(Evlist& target)
      : target_(target), state_(Access::state(target)), waiting_(Access::state(target).retention.options()) {}

  Evlist& target() { return target_; }
  Evlist& waiting() { return waiting_; }

  /// `evsel` is one of `waiting()`.
  Status hold(Evsel& evsel, const Sample& sample);

  /// Call it after the last `hold`. The target gets the profile's events, warnings and losses at once.
  void settle();

  bool empty() const { return samples_.empty(); }
  /// Of the samples that are still held, after `settle`.
  std::uint64_t first_time() const { return samples_.front().sample.time; }
  std::uint64_t last_time() const { return samples_.back().sample.time; }

  /// Adds samples to the target for as long as `is_due(time)` holds.
  template <typename IsDue>
  Status release_while(const IsDue& is_due) {
    Importer importer(Access::state(waiting_).store, state_.store, state_.retention, false);
    for (; !empty() && is_due(first_time()); samples_.pop_front()) {
      const Budget::Scope scope = state_.writer.within_cap();
      InternedSample sample = samples_.front().sample;
      sample.context = importer.context(sample.context);
      sample.stack = importer.stack(sample.stack);
      EvselRows& event = *events_[samples_.front().evsel];
      if (!state_.writer.add(event, state_.writer.reserve(event, sample), sample)) return total_overflows();
    }
    return {};
  }

 private:
  struct Held {
    InternedSample sample;
    std::uint32_t evsel;
  };

  Evlist& target_;
  EvlistState& state_;
  Evlist waiting_;
  std::deque<Held> samples_;
  std::vector<EvselRows*> events_;  // The target's, by the index of the waiting evsel.
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/port/held_samples.ipp"
#endif
