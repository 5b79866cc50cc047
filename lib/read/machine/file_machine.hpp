#pragma once
#include "read/machine/machine.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Keeps every change. So it can be told all changes first, and then be asked about samples in any order.
class FileMachine final : public Machine {
 public:
  explicit FileMachine(Destination& destination) : Machine(destination) {}

  /// Once all records are applied, any thread may call these beside `task_at`.
  const Maps& maps_at(std::int32_t pid, Moment time) const { return history_of(pid).at(time); }

 private:
  Moment span_start(Moment time) const override { return time; }
  SharedDso identify(const Mapping& mapping, Mapped mapped, const Record& /*record*/) override {
    return recorded_dsos().identify(mapping, mapped);
  }
  /// The thread's samples are still to come.
  void apply_exit(const Record& /*record*/, Moment /*time*/) override {}
};

}  // namespace PERFHIST_NAMESPACE::read::perf
