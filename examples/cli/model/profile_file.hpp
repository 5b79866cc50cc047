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

  std::vector<std::string> events, fields;  ///< As in ph_read_opts.
  std::optional<std::string> weight;
  /// Why a word of -s or -F is no sort key, if it is now among `fields` for that reason.
  std::optional<std::string> unknown_key;

  /// enum ph_dimension: what the events that these settings make need, whatever is shown of them.
  std::uint32_t needs() const {
    return (read_flags & PH_READ_WALL) != 0 ? PH_DIM_COMM | PH_DIM_THREAD | PH_DIM_LABELS | PH_DIM_CALLCHAIN
                                            : 0;
  }
};

/// The settings as the library takes them. It points into them.
class ReadOpts {
 public:
  explicit ReadOpts(const InputSettings& input);
  ReadOpts(const ReadOpts&) = delete;
  ReadOpts& operator=(const ReadOpts&) = delete;

  /// Throws for a `code` of reading. A field that the profile lacks is a UsageError, as an unknown key is.
  void check_read(int code) const;

  ph_read_opts opts;

 private:
  const InputSettings& input_;
  std::vector<const char*> events_, fields_;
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
/// Makes the Progress of one file, which is destroyed once that file has been read. It may be empty.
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
  void read(const std::string& path, const ReadOpts& how, bool wants_facts, const Progress& progress);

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
