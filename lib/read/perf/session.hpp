#pragma once
#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "read/base/destination.hpp"
#include "read/events/events.hpp"
#include "read/events/sample_modes.hpp"
#include "read/machine/machine.hpp"
#include "read/perf/deferred_chains.hpp"
#include "read/perf/features.hpp"
#include "read/perf/simpleperf.hpp"
#include "read/perf/stack_decoder.hpp"
#include "read/wall/wall_time.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// What the records of one recording mean, whatever its layout. `FileSession` and `StreamSession` add what
/// depends on their order.
class Session {
 public:
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  virtual ~Session() = default;

  Events& events() { return events_; }
  Environment& environment() { return environment_; }

  bool wants_fields() const {
    return !destination_.options().fields.empty() || !destination_.options().weight.empty();
  }
  bool wants_tracing_data() const { return wants_wall_ || wants_fields(); }
  bool wants_feature(std::uint64_t feature) const {
    return is_described_ || is_wanted_feature(feature) ||
           (feature == kTracingDataFeature && wants_tracing_data());
  }
  /// No feature is needed to read the samples, so a damaged one is only a warning.
  void take_feature(std::uint64_t feature, Cursor bytes);
  void skip_feature(std::uint64_t feature, const std::string& cause);

  /// For every record, once.
  void count(const Record& record) {
    if (is_described_) ++counts_[record.type];
  }

  /// For a record that is neither a sample nor followed. Its time does not matter.
  void note(const Record& record);

  /// Gives each event an evsel. Call it when their names are known.
  void open_evsels();

  /// Gives the machine a record that it follows. These must come in time order; `time` is 0 if there is none.
  void apply(const Record& record, std::uint64_t time);

  /// For a record that may tell of wall time.
  void clock(const Record& record) {
    if (wall_) wall_->take_record(record);
  }
  /// Call it after the last record.
  void add_wall_time();

  /// Warns of what was lost or cut so far. Only a live stream may call it before `finish`.
  void warn_of_gaps();
  /// The last call. It also warns.
  void finish();

 protected:
  Session(Destination& destination, Machine& machine)
      : destination_(destination), machine_(machine), environment_(machine.environment()) {}

  Destination& destination() { return destination_; }
  DeferredChains& deferred() { return deferred_; }
  StackDecoder& stacks() { return stacks_; }
  bool wants_wall() const { return wants_wall_; }
  /// Null unless wall time is being made.
  WallTime* wall() { return wall_.get(); }
  bool has_unopened_events() const { return nr_opened_ < events_.size(); }

  Moment moment_of(const SampleFields& fields, const Record& record) const {
    return {events_.has_times() ? fields.time : 0, record.serial};
  }

  /// Null if no event has the sample's id. That is counted, for a warning.
  Event* claim(const Record& sample) {
    Event* event = events_.owner_of(sample);
    if (event == nullptr) ++ownerless_samples_;
    return event;
  }
  /// Gives a sample its thread and its stack, and passes it to its event's mode. `unwound` is null unless its
  /// user stack has been unwound ahead.
  void add_parsed(Event& event, const Record& record, SampleFields& fields, const UnwoundStack* unwound);

 private:
  /// As `WallSource::file_size`.
  virtual std::optional<std::uint64_t> file_size() const = 0;

  void open_evsel(Event& event);
  /// Null if the event's samples are left out.
  SampleMode* mode_of(const Event& event);
  void add_event(Cursor fields);
  void note_clock();
  void count_lost_samples(const Record& record);
  void count_live_losses();
  void name_tracepoint(Cursor fields);
  void join_deferred(std::uint64_t cookie, bool swapped, SampleFields& fields);
  void mend_off_cpu(const Event& event, bool swapped, SampleFields& fields);
  std::uint64_t time_of_summed_wait();

  Destination& destination_;
  Machine& machine_;
  Environment& environment_;
  Events events_;
  SimpleperfRecords simpleperf_;
  Targets targets_{environment_};
  DeferredChains deferred_;
  StackDecoder stacks_{destination_, environment_};

  PeriodMode period_mode_{destination_};
  LeaderMode leader_mode_{destination_, events_};
  MemoryMode memory_mode_{destination_};
  std::optional<FieldMode> field_mode_;
  std::unique_ptr<WallTime> wall_;

  bool wants_wall_ = destination_.options().wall != Wall::no;
  bool has_switch_records_ = false;
  bool is_described_ = static_cast<bool>(destination_.options().describe);
  std::map<std::uint32_t, std::uint64_t> counts_;  // By record type.
  std::size_t nr_opened_ = 0;
  std::uint64_t lost_samples_ = 0;
  std::uint64_t latest_time_ = 0;
  std::uint64_t lost_records_ = 0, throttles_ = 0;
  std::uint64_t summed_losses_ = 0;  // Of a live stream: what perf says at its end. Not in `lost_samples_`.
  std::uint64_t live_losses_ = 0;    // What a live stream has added to the evlist's count.
  std::uint64_t ownerless_samples_ = 0;
  std::uint64_t nr_deferred_ = 0, nr_unjoined_ = 0, nr_untimed_waits_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
