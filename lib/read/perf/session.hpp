#pragma once
#include <cstdint>
#include <vector>

#include "read/base/destination.hpp"
#include "read/perf/deferred_chains.hpp"
#include "read/perf/events.hpp"
#include "read/perf/features.hpp"
#include "read/perf/machine.hpp"
#include "read/perf/memory_access.hpp"
#include "read/perf/stack_decoder.hpp"
#include "read/perf/tracepoint_fields.hpp"
#include "read/perf/wall_time.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// What the records of one recording mean, whatever its layout. The layout decides their order.
class Session {
 public:
  Session(Destination& destination, bool keep_history)
      : destination_(destination),
        keeps_history_(keep_history),
        machine_(destination, environment_, keep_history),
        stacks_(destination, environment_) {}

  Events& events() { return events_; }
  Machine& machine() { return machine_; }
  Environment& environment() { return environment_; }

  /// Of the records of a file, as they lie in it.
  void set_input_size(std::uint64_t size) { input_size_ = size; }

  bool wants_fields() const {
    return !destination_.options().fields.empty() || !destination_.options().weight.empty();
  }
  bool wants_feature(std::uint64_t feature) const {
    return is_described_ || is_wanted_feature(feature) || (feature == kTracingDataFeature && wants_fields());
  }
  /// No feature is needed to read the samples, so a damaged one is only a warning.
  void take_feature(std::uint64_t feature, Cursor bytes);
  void skip_feature(std::uint64_t feature, const std::string& cause);

  /// For every record, once.
  void count(const Record& record) {
    if (is_described_) ++counts_[record.type];
  }

  /// Whether records of this type go to `follow`.
  bool follows(std::uint32_t type) const {
    return Machine::follows(type) || (!keeps_history_ && (type == kRecordDeferredCallchain ||
                                                          (wants_wall_ && WallTime::follows(type))));
  }

  /// Whether a time range in percent reaches to this record.
  bool is_in_time_span(const Record& record) const {
    return record.type == PERF_RECORD_SAMPLE ||
           (wants_wall_ && (record.type == PERF_RECORD_SWITCH || record.type == PERF_RECORD_SWITCH_CPU_WIDE));
  }

  /// For a record that is neither a sample nor followed. Its time does not matter.
  void note(const Record& record);

  /// Gives each event an evsel. Call it when their names are known.
  void open_evsels();

  /// These records must come in time order; `time` is 0 if there is none.
  void follow(const Record& record, std::uint64_t time);

  void add_sample(const Record& record, const UnwoundStacks::Stack* unwound = nullptr, bool may_wait = true);
  /// Fills as much of a sample's hole, which may be null, as `add_sample` would need. In place of the user
  /// stack that is its frames, in `stacks`. Any thread may call this, once the evsels are open.
  void read_ahead(const Record& record, Hole* hole, std::optional<Unwinder>& unwinder, UnwoundStacks& stacks);
  AdaptiveMutex& objects_mutex() { return stacks_.objects_mutex(); }
  /// The object that a sample's own address lies in, or null.
  const Map* map_of(const SampleFields& fields, const Record& record) const;
  /// In a file, the records among the samples go here, in any order, for what they tell of wall time.
  void clock(const Record& record) {
    if (wall_) wall_->take_record(record);
  }
  /// Call it after the last record.
  void add_wall_time();
  /// Adds the samples that wait for their user frames, of one thread or with -1 of all.
  void stop_waiting(std::int32_t tid);

  /// The last call: warns of what was lost.
  void finish();

 private:
  Moment moment_of(const SampleFields& fields, const Record& record) const {
    return {events_.has_times() ? fields.time : 0, record.serial};
  }
  bool uses(const Event& event, const SampleFields& fields) const {
    return wall_
               ? wall_->uses(event)
               : event.evsel != nullptr && (!fields.counters.empty() || destination_.is_chosen(*event.evsel));
  }
  void open_evsel(Event& event);
  void add_event(Cursor fields);
  void name_tracepoint(Cursor fields);
  bool join_deferred(const Record& record, std::uint64_t cookie, bool may_wait, SampleFields& fields);
  void mend_off_cpu(const Event& event, bool swapped, SampleFields& fields);
  void add_counted(const Event& leader, const SampleFields& fields, bool swapped, Sample& sample);
  void add(Event& event, Sample& sample, std::uint64_t period);

  Destination& destination_;
  bool keeps_history_;
  DeferredChains deferred_;
  WaitingSamples waiting_;
  Events events_;
  Environment environment_;
  Machine machine_;
  StackDecoder stacks_;
  MemoryAccess access_;
  std::optional<TracepointFields> fields_;
  std::unique_ptr<WallTime> wall_;
  bool wants_wall_ = destination_.options().wall != Wall::no;
  bool has_switch_records_ = false;
  std::uint64_t input_size_ = 0;
  bool is_described_ = static_cast<bool>(destination_.options().describe);
  std::map<std::uint32_t, std::uint64_t> counts_;                                // By record type.
  std::map<std::pair<std::uint64_t, std::int32_t>, std::uint64_t> last_values_;  // By counter id and thread.
  std::size_t nr_opened_ = 0;
  std::uint64_t lost_samples_ = 0;
  std::uint64_t latest_time_ = 0;
  std::uint64_t lost_records_ = 0;
  std::uint64_t ownerless_samples_ = 0;
  std::uint64_t nr_deferred_ = 0, nr_unjoined_ = 0, nr_untimed_waits_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
