// Reading a profile, and telling the user what was wrong with it.
#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "handles.hpp"

namespace cli {

struct InputFlags {
  std::string path = "perf.data";
  std::optional<std::string> symfs, kallsyms, vmlinux;
  std::vector<ph_time_range> times;
  bool demangle = true;
  bool quiet = false;

  Flags flags();
  /// Points into these flags.
  ph_read_opts read_opts() const {
    return {.sz = sizeof(ph_read_opts), .times = times.data(), .nr_times = times.size()};
  }
};

/// What a command needs of each sample. The evlist drops the rest, which makes reading faster.
struct Needs {
  std::uint32_t dimensions = 0;    ///< enum ph_dimension
  std::uint64_t time_quantum = 0;  ///< Used only with PH_DIM_TIME.

  ph_evlist_opts evlist_opts() const;
};

/// Points into `input`.
ph_evlist_opts evlist_opts(const InputFlags& input, const Needs& needs);

/// Tries `create_snapshot` on an empty evlist, so that options that the library rejects, such as a bad
/// pattern, are a UsageError at once and not a failure after a long read.
void reject_before_reading(const Needs& needs, const std::function<void(Evlist&)>& create_snapshot);

struct Event {
  std::uint32_t index;
  ph_evsel* evsel;
  ph_evsel_info info;
};

class Profile {
 public:
  /// Throws if the file cannot be read, unless it is only truncated.
  Profile(const InputFlags& input, const Needs& needs);

  Evlist& evlist() { return evlist_; }
  const std::string& path() const { return path_; }
  /// Those that have samples.
  const std::vector<Event>& events() const { return events_; }
  bool has_callchains() const;
  bool truncated() const { return truncation_.has_value(); }
  std::uint64_t lost_samples() const { return evlist_.info().lost_samples; }

  /// Runs `print`, then gives the warnings, where a long output does not bury them. Returns the exit code.
  int show(Output& out, const std::function<void()>& print);

 private:
  void warn() const;

  std::string path_;
  bool quiet_;
  Evlist evlist_;
  std::vector<Event> events_;
  std::optional<std::string> truncation_;
};

}  // namespace cli
