#pragma once
#include <array>
#include <cstdint>

#include "read/wall/wall_time.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Wall time from `perf record --off-cpu`, whose samples have the lengths of waits.
class OffCpuTime final : public WallTime {
 public:
  explicit OffCpuTime(const WallSource& source);

  bool uses(const Event& event) const override { return event.is_off_cpu || is_of_cpu(event); }
  void add(const Event& event, const Record& record, const SampleFields& fields, Sample& sample) override;

 private:
  /// In tenths of a GHz: the range of real CPUs, and the rate that is taken until one has been seen.
  static constexpr std::size_t kSlowest = 10, kFastest = 65, kUsual = 30;

  std::int64_t nanoseconds_of_cycles(const SampleFields& fields);

  std::array<std::uint64_t, kFastest + 1> nr_by_rate_{};
  std::uint64_t nr_rates_ = 0, last_time_ = 0;
  std::int32_t last_tid_ = -1;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
