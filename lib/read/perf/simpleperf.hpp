// What Android's simpleperf adds to perf.data: features from 128 on, and records from 32768 on.
#pragma once
#include <string>

#include "read/events/events.hpp"
#include "read/machine/environment.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// The sampled functions of each file, in the older layout and as protobuf.
void read_simpleperf_files(Cursor bytes, Environment& environment, Events& events);
void read_simpleperf_messages(Cursor bytes, Environment& environment, Events& events);
/// Pairs of texts, which have the events' names.
void read_simpleperf_info(Cursor bytes, Environment& environment, Events& events);

/// Takes the records that have tracing data or further ids of events. A record of over 64 KiB comes in
/// pieces.
class SimpleperfRecords {
 public:
  void note(const Record& record, Environment& environment, Events& events);

 private:
  std::string pieces_;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
