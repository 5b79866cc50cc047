// Reading a profile, and collecting what was wrong with it.
#pragma once
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/handles.hpp"

namespace cli {

std::uint32_t usable_cpus();

struct InputSettings {
  std::string path = "perf.data";
  std::optional<std::string> symfs, kallsyms, vmlinux;
  std::vector<ph_time_range> times;
  bool demangle = true;
  bool quiet = false;
  bool stdio = false;
  std::uint32_t jobs = usable_cpus();
  std::uint32_t read_flags = 0;  ///< enum ph_read_flags

  /// The result points into these settings.
  ph_read_opts read_opts() const {
    return {.sz = sizeof(ph_read_opts), .times = times.data(), .nr_times = times.size(), .flags = read_flags};
  }
};

/// The enum ph_dimension that an enum ph_table needs.
inline std::uint32_t dimension_of(std::uint32_t table) {
  return table == PH_TABLE_SAMPLES ? 0 : std::uint32_t{PH_DIM_BRANCHES} << (table - 1);
}

/// What a command needs of each sample. The evlist drops the rest, which makes reading faster.
struct Needs {
  std::uint32_t dimensions = 0;    ///< enum ph_dimension
  std::uint64_t time_quantum = 0;  ///< Used only with PH_DIM_TIME.
  bool facts = false;
  bool all_symbols = false;  ///< Every symbol will be needed, so load them while reading.

  ph_evlist_opts evlist_opts() const;
};

/// The result points into `input`.
ph_evlist_opts evlist_opts(const InputSettings& input, const Needs& needs);

/// Tries `create_snapshot` on an empty evlist, so that options that the library rejects, such as a bad
/// pattern, are a UsageError at once and not a failure after a long read.
void reject_before_reading(const Needs& needs, const std::function<void(Evlist&)>& create_snapshot);

struct Event {
  std::uint32_t index;
  ph_evsel* evsel;
  ph_evsel_info info;
};

Event event_at(Evlist& evlist, std::uint32_t index);
/// The events that have samples.
std::vector<Event> events_of(Evlist& evlist);
/// The union of the events' enum ph_evsel_flags.
std::uint32_t recorded_by(std::span<const Event> events);
/// Adjusts enum ph_evsel_flags for a report: as in perf, branches are ignored if the recording has unwound
/// user stacks.
inline std::uint32_t report_traits(std::uint32_t recorded) {
  return (recorded & PH_EVSEL_UNWOUND) != 0 ? recorded & ~std::uint32_t{PH_EVSEL_BRANCHES} : recorded;
}
/// The events that have the data for `table`, an enum ph_table. If none has, returns all, so that the library
/// reports the error.
std::vector<Event> events_with(std::vector<Event> events, std::uint32_t table);

/// A copy of a `ph_fact` that owns its strings.
struct Fact {
  std::uint32_t kind;
  std::string name, text;
  std::uint64_t count;
};

/// Is told how much of a file has been read. `total` is 0 if the size is unknown. Must not throw.
using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;
/// Makes the Progress of one file, which is destroyed once that file has been read.
using StartProgress = Progress (*)();

class Profile {
 public:
  /// Throws if the file cannot be read, unless it is only truncated.
  Profile(const InputSettings& input, const Needs& needs, const std::string& path,
          StartProgress start_progress)
      : Profile(input, needs, {&path, 1}, start_progress) {}
  /// The sum of several files.
  Profile(const InputSettings& input, const Needs& needs, std::span<const std::string> paths,
          StartProgress start_progress);

  Evlist& evlist() { return evlist_; }
  const std::string& path() const { return path_; }
  /// The events that have samples.
  const std::vector<Event>& events() const { return events_; }
  std::vector<Event> events_with(std::uint32_t table) const { return cli::events_with(events_, table); }
  /// With no name, returns the default event, or else the first. Throws if there is no such event.
  const Event& event_named(const std::optional<std::string>& name) const;
  std::string event_names() const;
  /// The enum ph_evsel_flags that any event has.
  std::uint32_t recorded() const;
  bool has(std::uint32_t flag) const { return (recorded() & flag) != 0; }
  /// Empty unless `Needs::facts` was set.
  const std::vector<Fact>& facts() const { return facts_; }
  const std::optional<std::string>& truncation() const { return truncation_; }
  std::uint64_t lost_samples() const { return evlist_.info().lost_samples; }
  void add_warning(std::string text) { own_warnings_.push_back(std::move(text)); }
  /// The warnings, as lines for the user. Long lists are cut short, and -q leaves none.
  std::vector<std::string> messages() const;

 private:
  void read(const std::string& path, ph_read_opts opts, bool wants_facts, const Progress& progress);

  std::vector<Fact> facts_;
  std::vector<std::string> own_warnings_;
  bool has_only_header_;
  std::string path_;
  bool quiet_;
  Evlist evlist_;
  std::vector<Event> events_;
  std::optional<std::string> truncation_;
};

inline std::uint64_t lost_samples_of(std::span<const Profile> profiles) {
  std::uint64_t lost = 0;
  for (const Profile& profile : profiles) lost += profile.lost_samples();
  return lost;
}

/// How many records of each type the file has. Only perf.data has records, so other formats count their
/// samples.
std::vector<Fact> record_counts(const Profile& profile);

}  // namespace cli
