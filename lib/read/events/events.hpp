#pragma once
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>

#include "read/events/attr.hpp"
#include "read/records/record.hpp"

namespace PERFHIST_NAMESPACE {
class Evsel;
}

namespace PERFHIST_NAMESPACE::read::perf {

class SampleMode;

struct Event {
  std::string shown_name() const { return name.empty() ? default_event_name(attr) : name; }
  Attr attr;
  std::string name;               ///< Empty if the recording has not given one.
  Evsel* evsel = nullptr;         ///< Null until its name is settled, and for wall time.
  SampleMode* mode = nullptr;     ///< Null until its name is settled, and if its samples are left out.
  std::size_t leader = SIZE_MAX;  ///< The first event of its group, if it is in one.
  std::string group_name;
  std::uint64_t nr_samples = 0;
  bool is_off_cpu = false;  ///< Set once its name is settled.
};

/// The events of a recording, and which of them a record belongs to.
class Events {
 public:
  /// `ids` holds the event's sample ids, 64 bits each, and nothing else.
  void add(const Attr& attr, Cursor ids);

  void add_id(std::uint64_t id, Event& event) { by_id_.try_emplace(id, &event); }

  std::deque<Event>& all() { return events_; }

  /// This is called for each sample, so it avoids the deque's slow `size()` where it can.
  std::size_t size() const { return only_ != nullptr ? 1 : events_.size(); }

  /// Null for an unknown id.
  Event* find(std::uint64_t id);

  /// The event of a kernel record, or null if its id is unknown.
  Event* owner_of(const Record& record) { return only_ != nullptr ? only_ : find_owner(record); }

  /// Whether every record has a time. If not, they count in the order that they come in.
  bool has_times() const { return has_times_; }

  /// The time of a kernel record, if `has_times`. 0 for one that applies at once.
  std::uint64_t time_of(const Record& record);

  /// Where a kernel record that is no sample was written. What it does not say is -1.
  struct Origin {
    std::int32_t pid = -1, tid = -1, cpu = -1;
  };
  Origin origin_of(const Record& record);

 private:
  Event* find_owner(const Record& record);

  std::deque<Event> events_;
  Event* only_ = nullptr;  // Set while there is exactly one event.
  std::unordered_map<std::uint64_t, Event*> by_id_;
  bool has_times_ = true;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
