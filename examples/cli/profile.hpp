// Reading a profile, and telling the user what was wrong with it.
#pragma once
#include <functional>
#include <optional>
#include <span>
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

/// The enum ph_dimension that an enum ph_table needs.
inline std::uint32_t dimension_of(std::uint32_t table) {
  return table == PH_TABLE_SAMPLES ? 0 : PH_DIM_BRANCHES << (table - 1);
}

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
  Profile(const InputFlags& input, const Needs& needs, std::string path);

  Evlist& evlist() { return evlist_; }
  const std::string& path() const { return path_; }
  /// Those that have samples.
  const std::vector<Event>& events() const { return events_; }
  /// Those that have what an enum ph_table is made from; or if none has, all, for the library to refuse.
  std::vector<Event> events_with(std::uint32_t table) const;
  /// With no name, the first. Throws if there is none.
  const Event& event_named(const std::optional<std::string>& name) const;
  std::string event_names() const;
  /// Whether any event has a flag of enum ph_evsel_flags.
  bool has(std::uint32_t flag) const;
  const std::optional<std::string>& truncation() const { return truncation_; }
  std::uint64_t lost_samples() const { return evlist_.info().lost_samples; }
  void warn() const;

 private:
  std::string path_;
  bool quiet_;
  Evlist evlist_;
  std::vector<Event> events_;
  std::optional<std::string> truncation_;
};

/// Runs `print`, then gives the warnings, where a long output does not bury them. Returns the exit code.
int show(std::span<const Profile> profiles, Output& out, const std::function<void()>& print);

}  // namespace cli
