#pragma once
#include <cstdint>
#include <vector>

#include "read/destination.hpp"
#include "read/perf/events.hpp"
#include "read/perf/features.hpp"
#include "read/perf/machine.hpp"
#include "read/perf/stack_decoder.hpp"

namespace perfhist::read::perf {

/// What the records of one recording mean, whatever its layout. The layout decides their order.
class Session {
 public:
  Session(Destination& destination, bool keep_history)
      : destination_(destination), machine_(environment_, keep_history) {}

  Events& events() { return events_; }
  Environment& environment() { return environment_; }

  /// For a record that is no sample and not the machine's. Its place in time does not matter.
  void note(const Record& record);

  /// Gives each event an evsel. Call it when their names are known.
  void open_evsels();

  /// For a record of the machine's. These must come in time order; `time` is 0 if there is none.
  void follow(const Record& record, std::uint64_t time);

  void add_sample(const Record& record);

  /// The last call: warns of what was lost.
  void finish();

 private:
  void add_event(Cursor fields);

  Destination& destination_;
  Events events_;
  Environment environment_;
  Machine machine_;
  StackDecoder stacks_;
  std::uint64_t latest_time_ = 0;
  std::uint64_t lost_records_ = 0;
  std::uint64_t ownerless_samples_ = 0;
};

}  // namespace perfhist::read::perf
