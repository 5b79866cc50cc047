#pragma once
#include <memory>
#include <optional>

#include "read/base/destination.hpp"
#include "read/events/events.hpp"
#include "read/events/sample_modes.hpp"
#include "read/machine/machine.hpp"
#include "read/wall/targets.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// A recording that wall time is made of.
struct WallSource {
  Destination& destination;
  Events& events;
  Machine& machine;
  const Targets& targets;
  bool has_switch_records = false;
  /// That of a file, whose records are not in time order. Nothing for a stream, whose records are.
  std::optional<std::uint64_t> file_size = {};
};

/// Makes one event of each thread's running and waiting time. `SwitchTime` and `OffCpuTime` are the two ways.
class WallTime : public SampleMode {
 public:
  /// Whether `take_record` has a use for records of this type, which `Machine` has none for.
  static bool follows(std::uint32_t type);

  /// Whether the event's samples go to `add`. The others go to `take_unused`, with no stack.
  virtual bool uses(const Event& event) const = 0;
  virtual void take_unused(const Event& /*event*/, const Record& /*record*/, const SampleFields& /*fields*/) {
  }
  /// For a sample that will come to `add` out of its turn, once its user frames are known.
  virtual void announce(const Event& /*event*/, const Record& /*record*/, const SampleFields& /*fields*/) {}
  virtual void take_record(const Record& /*record*/) {}

  /// Adds what was held back, and warns of what could not be told.
  virtual void finish() {}
  virtual void warn_of_unknown_time() const {}

 protected:
  explicit WallTime(const WallSource& source);

  /// Whether its samples tell what ran.
  bool is_of_cpu(const Event& event) const;
  void take_traits_of_used_events();
  void add_in_state(Sample& sample, ThreadState state, const std::optional<WakerId>& waker = {});

  const WallSource source_;
  Evsel& evsel_;
  const Event* const cpu_event_;  // Null if none tells what ran.
};

bool is_clock(const Event& event);
/// The first of a clock or of cycles that is sampled, or null.
const Event* find_cpu_event(Events& events);

}  // namespace PERFHIST_NAMESPACE::read::perf
