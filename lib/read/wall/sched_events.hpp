#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>

#include "read/events/events.hpp"
#include "read/events/sample_fields.hpp"
#include "read/trace/event_format.hpp"
#include "read/wall/sighting.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Decodes the scheduler's tracepoints `sched_switch` and `sched_waking`.
class SchedEvents {
 public:
  /// Its ids are those of the outermost pid namespace.
  struct Switch {
    std::int32_t from, to;
    trace::Sighting::Kind kind;  ///< How `from` leaves.
  };

  SchedEvents(std::string_view tracing_data, Events& events);

  bool has_switches() const { return !switches_.empty(); }
  bool has_wakeups() const { return !wakeups_.empty(); }

  /// Each gives nothing for a sample of another event.
  std::optional<Switch> switch_in(const Event& event, const SampleFields& fields, bool swapped);
  std::optional<trace::Sighting> wakeup_in(const Event& event, const SampleFields& fields, bool swapped);

  /// A tracepoint has the ids of the outermost pid namespace, and all else those of perf's own. Each sample
  /// tells both for its own thread. Returns 0 for a thread that none has told.
  std::int32_t own_id_of(std::int32_t outer) const;

 private:
  struct SwitchFields {
    trace::Field from, to, state;
  };
  struct WakeupFields {
    trace::Field waker, woken, flags;
  };

  void learn_id(std::int32_t outer, std::int32_t own);

  std::map<const Event*, SwitchFields> switches_;
  std::map<const Event*, WakeupFields> wakeups_;
  std::unordered_map<std::int32_t, std::int32_t> own_ids_;  // Empty in the outermost namespace.
};

/// Whether it has a sample at each switch away from a thread.
bool is_switch(const Event& event);

}  // namespace PERFHIST_NAMESPACE::read::perf
