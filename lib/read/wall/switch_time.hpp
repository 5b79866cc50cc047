#pragma once
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "read/wall/sched_events.hpp"
#include "read/wall/thread_clock.hpp"
#include "read/wall/unmatched_sightings.hpp"
#include "read/wall/wakers.hpp"
#include "read/wall/wall_time.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Wall time from a recording's switches: its switch records, or else the tracepoint `sched_switch`.
class SwitchTime final : public WallTime {
 public:
  SwitchTime(const WallSource& source, SchedEvents sched);

  bool uses(const Event& event) const override { return is_switch(event) || is_of_cpu(event); }
  void add(const Event& event, const Record& record, const SampleFields& fields, Sample& sample) override;
  void take_unused(const Event& event, const Record& record, const SampleFields& fields) override;
  void announce(const Event& event, const Record& record, const SampleFields& fields) override;
  void take_record(const Record& record) override;
  void finish() override;
  void warn_of_unknown_time() const override;

 private:
  using Sighting = trace::Sighting;
  using Stack = std::shared_ptr<const trace::HeldStack>;
  struct ByContent {
    bool operator()(const Stack& a, const Stack& b) const { return *a < *b; }
  };
  /// A span, but for its thread and stack.
  struct Piece {
    std::uint64_t start;
    Weight weight;
    ThreadState state;
    const char* stand_in;  ///< Its frame, if it has no stack.
    std::optional<WakerId> waker = {};
  };
  /// A stack that waits for its user frames, and the spans that wait for it.
  struct Awaited {
    std::shared_ptr<trace::HeldStack> stack;
    std::vector<std::pair<Piece, Sighting>> spans = {};
  };

  trace::ThreadClock::Coverage coverage() const;
  Stack shared(trace::HeldStack stack);
  void see_sample(const Event& event, const Record& record, const SampleFields& fields, Stack stack);
  void see(Sighting sighting);
  void see_in_turn(Sighting& sighting);
  void translate(Sighting& sighting);
  void match_by_own_id(const Sighting& sighting);
  void match(std::int32_t outer, std::int32_t own);
  /// Returns since when a thread has run whose own id is still not known.
  std::uint64_t match_known_ids();
  void add_span(const trace::ThreadClock::Span& span);
  void add_piece(const Piece& piece, const Sighting& witness);

  SchedEvents sched_;
  OuterIds ids_;
  trace::UnmatchedSightings unmatched_;
  std::optional<Wakers> wakers_;  // If the recording has wake-ups.
  trace::ThreadClock clock_;
  std::vector<Sighting> unordered_;
  std::set<Stack, ByContent> stacks_;         // Those of `unordered_`.
  std::map<std::uint64_t, Awaited> awaited_;  // By the serial of the sample.
  std::size_t held_bytes_ = 0;
  std::uint64_t last_told_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
