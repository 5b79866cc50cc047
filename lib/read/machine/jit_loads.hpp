#pragma once
#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "read/base/destination.hpp"
#include "read/machine/environment.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// The code that a recording's processes have written to jitdumps, on the recording's clock.
class JitLoads {
 public:
  struct Change {
    std::int32_t pid;
    Map map;
    bool is_ambiguous = false;  ///< The range has held several functions that cannot be told apart.
  };

  JitLoads(Destination& destination, const Environment& environment)
      : destination_(destination), environment_(environment) {}

  /// For a process that maps `dump` at `time`. Returns whether it has a jitdump that can be read.
  bool open(const Dso& dump, std::uint64_t time);
  void close(std::int32_t pid) { logs_.erase(pid); }
  /// Reads what the files have gained.
  void update();

  bool has_due(std::uint64_t time) const { return time >= next_time_; }
  /// Calls `apply(change, time)` for the changes up to `time`, in order.
  template <typename Apply>
  void release(std::uint64_t time, const Apply& apply) {
    for (auto next = changes_.begin(); next != changes_.end() && next->first <= time;
         next = changes_.erase(next))
      apply(next->second, next->first);
    next_time_ = changes_.empty() ? UINT64_MAX : changes_.begin()->first;
  }

  void warn_of_reuse() const;

 private:
  struct Log {
    std::unique_ptr<CodeLog> code;
    std::uint64_t mapped_at;
    bool is_known_file;  // It is not a copy, which may be another run's.
    std::size_t nr_taken = 0;
    bool is_timed = true;
    std::map<std::uint64_t, std::uint64_t> used = {};  // If not timed: the end of each range that had code.
  };

  std::optional<std::uint64_t> time_of(const Log& log, const CodeLoad& load) const;
  void update(std::int32_t pid, Log& log);
  void add_untimed(std::int32_t pid, Log& log, const CodeLoad& load);

  Destination& destination_;
  const Environment& environment_;
  std::map<std::int32_t, Log> logs_;
  std::multimap<std::uint64_t, Change> changes_;
  std::uint64_t next_time_ = UINT64_MAX;
  std::uint64_t nr_reuses_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
