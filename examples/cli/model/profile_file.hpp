// Reading a profile, and collecting what was wrong with it.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/debuginfod.hpp"
#include "model/needs.hpp"
#include "report/model/profile.hpp"

namespace cli {

std::uint32_t usable_cpus();

struct InputSettings {
  std::string path = "perf.data";
  bool is_path_given = false;
  std::optional<std::string> symfs, kallsyms, vmlinux, buildid_dir;
  std::shared_ptr<Debuginfod> debuginfod;  ///< Null unless it was asked for.
  std::uint32_t max_descriptors = 0;
  bool guess_functions = false;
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

/// `input` must outlive the evlist.
Evlist new_evlist(const InputSettings& input, const Needs& needs);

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

class ProfileFile : public Profile {
 public:
  /// Throws if the file cannot be read, unless it is only truncated.
  ProfileFile(const InputSettings& input, const Needs& needs, const std::string& path,
              StartProgress start_progress)
      : ProfileFile(input, needs, {&path, 1}, start_progress) {}
  /// The sum of several files.
  ProfileFile(const InputSettings& input, const Needs& needs, std::span<const std::string> paths,
              StartProgress start_progress);

  /// Empty unless `Needs::facts` was set.
  const std::vector<Fact>& facts() const { return facts_; }
  const std::optional<std::string>& truncation() const { return truncation_; }
  void add_warning(std::string text) { own_warnings_.push_back(std::move(text)); }
  std::size_t nr_warnings() const { return evlist.info().nr_warnings + own_warnings_.size(); }
  /// The warnings, as lines for the user. Long lists are cut short, and -q leaves none.
  std::vector<std::string> messages() const;

 private:
  void read(const std::string& path, ph_read_opts opts, bool wants_facts, const Progress& progress);

  std::shared_ptr<const Debuginfod> debuginfod_;
  std::vector<Fact> facts_;
  std::vector<std::string> own_warnings_;
  bool has_only_header_;
  bool quiet_;
  std::optional<std::string> truncation_;
};

/// How many records of each type the file has. Only perf.data has records, so other formats count their
/// samples.
std::vector<Fact> record_counts(const ProfileFile& profile);

}  // namespace cli
