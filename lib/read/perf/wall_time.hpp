#pragma once
#include <memory>
#include <set>
#include <vector>

#include "read/base/destination.hpp"
#include "read/machine/machine.hpp"
#include "read/perf/events.hpp"
#include "read/perf/sample_modes.hpp"
#include "read/trace/thread_clock.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Makes one event of each thread's running and waiting time, from a recording's switch records or from its
/// off-CPU samples.
class WallTime final : public SampleMode {
 public:
  /// Null if the recording cannot give wall time and the options allow for that. `is_ordered` says whether
  /// records come in time order.
  static std::unique_ptr<WallTime> open(Destination& destination, Events& events, Machine& machine,
                                        bool is_ordered, bool has_switch_records);
  WallTime(Destination& destination, Events& events, Machine& machine, bool is_ordered,
           bool is_from_switches);

  /// Whether `take_record` has a use for records of this type, which `Machine` has none for.
  static bool follows(std::uint32_t type);

  /// Records that are not in time order are held, up to a limit that depends on the size of their file.
  void limit_by(std::uint64_t input_size) { input_size_ = input_size; }

  bool uses(const Event& event) const;
  void add(const Event& event, const Record& record, const SampleFields& fields, Sample& sample) override;
  void take_record(const Record& record);

  /// Adds what was held back, and warns of what could not be told.
  void finish();
  void warn_of_unknown_time() const;

 private:
  using Sighting = trace::Sighting;
  struct ByContent {
    bool operator()(const auto& a, const auto& b) const { return *a < *b; }
  };

  void see(Sighting sighting);
  void add_span(const trace::ThreadClock::Span& span);
  void add_in_state(Sample& sample, ThreadState state);

  Destination& destination_;
  Events& events_;
  Machine& machine_;
  Evsel& evsel_;
  bool is_ordered_, is_from_switches_;
  const Event* cpu_event_;  // Null if none tells what ran.
  trace::ThreadClock clock_;
  std::vector<Sighting> unordered_;
  std::set<std::shared_ptr<const trace::HeldStack>, ByContent> stacks_;  // Those of `unordered_`.
  std::size_t held_bytes_ = 0;
  std::uint64_t input_size_ = 0, last_told_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
