#include "read/wall/sched_events.hpp"

#include <algorithm>
#include <array>

#include "read/base/event_names.hpp"

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

bool is_tracepoint(const Event& event, std::string_view name) {
  return event.attr.type == PERF_TYPE_TRACEPOINT && names_event(name, event.name);
}

template <typename Fields>
void note_fields(const Event& event, std::string_view description, std::array<const char*, 3> names,
                 std::map<const Event*, Fields>& known) {
  const trace::EventFormat format(description);
  const auto is_number = [&](const char* name) {
    return format.find(name) != nullptr && format.find(name)->is_number();
  };
  if (std::ranges::all_of(names, is_number))
    known[&event] = {*format.find(names[0]), *format.find(names[1]), *format.find(names[2])};
}

std::int32_t id_in(const trace::Field& field, Cursor raw) {
  return static_cast<std::int32_t>(field.number(raw));
}

}  // namespace

bool is_switch(const Event& event) {
  if (event.attr.type == PERF_TYPE_SOFTWARE) return event.attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES;
  return is_tracepoint(event, "sched:sched_switch");
}

SchedEvents::SchedEvents(std::string_view tracing_data, Events& events) {
  constexpr std::size_t kLongestDescription = 16384;  // Real ones are a tenth of this.
  std::map<std::uint64_t, std::string_view> descriptions;
  for (const Event& event : events.all()) {
    const bool is_wakeup = is_tracepoint(event, "sched:sched_waking");
    if (!event.attr.samples(PERF_SAMPLE_RAW) || (!is_wakeup && !is_tracepoint(event, "sched:sched_switch")))
      continue;
    if (descriptions.empty()) descriptions = trace::descriptions_in(tracing_data);
    const std::string_view description = descriptions[event.attr.config].substr(0, kLongestDescription);
    is_wakeup ? note_fields(event, description, {"common_pid", "pid", "common_flags"}, wakeups_)
              : note_fields(event, description, {"prev_pid", "next_pid", "prev_state"}, switches_);
  }
}

std::optional<SchedEvents::Switch> SchedEvents::switch_in(const Event& event, const SampleFields& fields,
                                                          bool swapped, OuterIds& ids) const {
  using enum trace::Sighting::Kind;
  // The higher bits mark a preemption, and differ between kernels.
  constexpr std::uint64_t kAsleep = 0xff, kDead = 0x30;
  const auto found = switches_.find(&event);
  if (found == switches_.end()) return std::nullopt;
  const Cursor raw(fields.raw, swapped);
  const std::uint64_t state = found->second.state.number(raw);
  const std::int32_t from = id_in(found->second.from, raw);
  ids.learn(from, fields.tid, fields.time);
  if ((state & kDead) != 0) ids.note_exit(from, fields.time);
  return Switch{from, id_in(found->second.to, raw),
                (state & kDead) != 0     ? exit
                : (state & kAsleep) != 0 ? blocked
                                         : preempted};
}

std::optional<trace::Sighting> SchedEvents::wakeup_in(const Event& event, const SampleFields& fields,
                                                      bool swapped, OuterIds& ids) const {
  using Kind = trace::Sighting::Kind;
  constexpr std::uint64_t kInHardInterrupt = 0x48, kInSoftInterrupt = 0x10;
  const auto found = wakeups_.find(&event);
  if (found == wakeups_.end()) return std::nullopt;
  const Cursor raw(fields.raw, swapped);
  const std::uint64_t flags = found->second.flags.number(raw);
  const std::int32_t waker = id_in(found->second.waker, raw);
  ids.learn(waker, fields.tid, fields.time);
  // A thread that is exiting has no id of its own any more.
  const std::int32_t exiting = ids.knows_namespace() ? 0 : waker;
  // The idle task does nothing but take interrupts.
  const Kind kind = (flags & kInHardInterrupt) != 0 || (fields.tid == 0 && waker == 0) ? Kind::hard_wakeup
                    : (flags & kInSoftInterrupt) != 0                                  ? Kind::soft_wakeup
                                                                                       : Kind::wakeup;
  return trace::Sighting{
      .time = fields.time,
      .tid = id_in(found->second.woken, raw),
      .other = fields.tid >= 0 ? fields.tid : ids.own_id_of(waker, fields.time).value_or(exiting),
      .kind = kind,
      .has_outer_id = true};
}

}  // namespace PERFHIST_NAMESPACE::read::perf
