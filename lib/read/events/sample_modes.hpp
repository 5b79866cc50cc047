// The ways that a sample of perf's becomes samples of the evlist. Each event gets one when it is opened.
#pragma once
#include <cstdint>
#include <map>

#include "read/base/destination.hpp"
#include "read/events/events.hpp"
#include "read/events/memory_access.hpp"
#include "read/events/sample_fields.hpp"
#include "read/events/tracepoint_fields.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

inline std::int64_t checked_period(std::uint64_t period) {
  if (period > INT64_MAX) check(total_overflows());
  return static_cast<std::int64_t>(period);
}

class SampleMode {
 public:
  virtual ~SampleMode() = default;

  /// `sample` has its time, context and stack. The mode gives it its weight and labels, and adds it.
  virtual void add(const Event& event, const Record& record, const SampleFields& fields, Sample& sample) = 0;
};

/// A sample weighs its period.
class PeriodMode final : public SampleMode {
 public:
  explicit PeriodMode(Destination& destination) : destination_(destination) {}
  void add(const Event& event, const Record& record, const SampleFields& fields, Sample& sample) override;

 private:
  Destination& destination_;
};

/// In leader sampling, a record has the running count of each member of the group. Each member gets a sample
/// for its gain since the last record.
class LeaderMode final : public SampleMode {
 public:
  LeaderMode(Destination& destination, Events& events) : destination_(destination), events_(events) {}
  void add(const Event& leader, const Record& record, const SampleFields& fields, Sample& sample) override;

  /// How many counts had an id that no event has.
  std::uint64_t nr_ownerless() const { return nr_ownerless_; }

 private:
  Destination& destination_;
  Events& events_;
  std::map<std::pair<std::uint64_t, std::int32_t>, std::uint64_t> last_values_;  // By counter id and thread.
  std::uint64_t nr_ownerless_ = 0;
};

/// A sample weighs the cost of its memory access, which also becomes its labels.
class MemoryMode final : public SampleMode {
 public:
  explicit MemoryMode(Destination& destination) : destination_(destination) {}
  void add(const Event& event, const Record& record, const SampleFields& fields, Sample& sample) override;

 private:
  Destination& destination_;
  MemoryAccess access_;
};

/// The fields of a tracepoint become a sample's labels, and one may be its weight.
class FieldMode final : public SampleMode {
 public:
  FieldMode(Destination& destination, std::string_view tracing_data, Events& events)
      : destination_(destination), tracepoints_(destination, tracing_data, events) {}
  void add(const Event& event, const Record& record, const SampleFields& fields, Sample& sample) override;

  const TracepointFields& tracepoints() const { return tracepoints_; }

 private:
  Destination& destination_;
  TracepointFields tracepoints_;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
