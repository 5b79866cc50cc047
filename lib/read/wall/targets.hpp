#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string_view>

#include "read/machine/environment.hpp"
#include "read/records/record.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Which threads and CPUs a recording followed, and for how long. Silence means a wait only within those.
class Targets {
 public:
  /// The name of the process that perf starts, while it waits to become the program.
  static constexpr std::string_view kWorkloadName = "perf-exec";

  explicit Targets(const Environment& environment) : environment_(environment) {}

  /// For the records that perf makes up before it starts: its maps of threads and CPUs, and COMM records.
  void note(const Record& record);

  bool is_per_thread() const { return !tids_.empty(); }
  bool lacks_cpus() const { return nr_cpus_ != 0 && nr_cpus_ < environment_.nr_online_cpus; }
  /// No record marks a pause.
  bool may_be_paused() const;

  /// The pid of each thread that is older than the recording and would have shown in it, had it run.
  std::map<std::int32_t, std::int32_t> old_threads() const;
  /// The first thread of what it was asked to record, or -1.
  std::int32_t program_tid() const;
  /// Whether it joined threads that were running already.
  bool is_attached() const { return is_per_thread() && !tids_.contains(workload_); }
  /// In nanoseconds, if it ran for as long as a `sleep` and the times of its file show that it ran to the
  /// end.
  std::optional<std::uint64_t> duration() const;

 private:
  const Environment& environment_;
  std::set<std::int32_t> tids_;
  std::map<std::int32_t, std::int32_t> listed_;  // The pid of each tid.
  std::int32_t workload_ = -1;
  std::uint32_t nr_cpus_ = 0;  // 0 for any.
};

}  // namespace PERFHIST_NAMESPACE::read::perf
