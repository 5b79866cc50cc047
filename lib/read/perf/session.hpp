#pragma once
#include <cstdint>
#include <vector>

#include "read/base/destination.hpp"
#include "read/perf/events.hpp"
#include "read/perf/features.hpp"
#include "read/perf/machine.hpp"
#include "read/perf/memory_access.hpp"
#include "read/perf/stack_decoder.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// What the records of one recording mean, whatever its layout. The layout decides their order.
class Session {
 public:
  Session(Destination& destination, bool keep_history)
      : destination_(destination),
        machine_(environment_, keep_history, destination.is_live() ? destination.objects() : nullptr),
        stacks_(destination, environment_) {}

  Events& events() { return events_; }
  Machine& machine() { return machine_; }
  Environment& environment() { return environment_; }

  bool wants_feature(std::uint64_t feature) const { return is_described_ || is_wanted_feature(feature); }
  void take_feature(std::uint64_t feature, Cursor bytes);

  /// For every record, once.
  void count(const Record& record) {
    if (is_described_) ++counts_[record.type];
  }

  /// For a record that is neither a sample nor one that `Machine` follows. Its time does not matter.
  void note(const Record& record);

  /// Gives each event an evsel. Call it when their names are known.
  void open_evsels();

  /// For a record that `Machine` follows. These must come in time order; `time` is 0 if there is none.
  void follow(const Record& record, std::uint64_t time);

  void add_sample(const Record& record);

  /// The last call: warns of what was lost.
  void finish();

 private:
  void add_event(Cursor fields);
  void name_tracepoint(Cursor fields);
  void add_counted(const Event& leader, const SampleFields& fields, bool swapped, Sample& sample);
  void add(Event& event, Sample& sample, std::uint64_t period);

  Destination& destination_;
  Events events_;
  Environment environment_;
  Machine machine_;
  StackDecoder stacks_;
  MemoryAccess access_;
  bool is_described_ = static_cast<bool>(destination_.options().describe);
  std::map<std::uint32_t, std::uint64_t> counts_;                                // By record type.
  std::map<std::pair<std::uint64_t, std::int32_t>, std::uint64_t> last_values_;  // By counter id and thread.
  std::size_t nr_opened_ = 0;
  std::uint64_t lost_samples_ = 0;
  std::uint64_t latest_time_ = 0;
  std::uint64_t lost_records_ = 0;
  std::uint64_t ownerless_samples_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
