#pragma once
#include <cstdint>
#include <map>
#include <optional>

#include "read/events/events.hpp"
#include "read/events/sample_fields.hpp"
#include "read/trace/event_format.hpp"
#include "read/wall/outer_ids.hpp"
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

  /// Each gives nothing for a sample of another event, and else tells `ids` those of the sample's thread.
  std::optional<Switch> switch_in(const Event& event, const SampleFields& fields, bool swapped,
                                  OuterIds& ids) const;
  std::optional<trace::Sighting> wakeup_in(const Event& event, const SampleFields& fields, bool swapped,
                                           OuterIds& ids) const;

 private:
  struct SwitchFields {
    trace::Field from, to, state;
  };
  struct WakeupFields {
    trace::Field waker, woken, flags;
  };

  std::map<const Event*, SwitchFields> switches_;
  std::map<const Event*, WakeupFields> wakeups_;
};

/// Whether it has a sample at each switch away from a thread.
bool is_switch(const Event& event);

}  // namespace PERFHIST_NAMESPACE::read::perf
