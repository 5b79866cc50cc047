// Reading a profile, and collecting what was wrong with it.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <perfhist/elf_symbolizer.hpp>
#include <perfhist/read.hpp>
#include <perfhist/report_plan.hpp>
#include <perfhist/wall.hpp>
#include <span>
#include <string>
#include <vector>

#include "base/library.hpp"
#include "model/debuginfod.hpp"

namespace cli {

std::uint32_t usable_cpus();

/// An event that is made of wall time, and read in its place.
enum class Derived : std::uint8_t { none, critical_path, latency };

struct InputSettings {
  std::string path = "perf.data";
  bool is_path_given = false;
  ReadOptions read;
  std::vector<std::string> spans;  ///< The files of `--spans`.
  Derived derived = Derived::none;
  CriticalPathOptions critical_path;
  SymbolOptions symbols;
  std::shared_ptr<Debuginfod> debuginfod;  ///< Null unless it was asked for.
  std::uint64_t time_quantum = 100'000'000;
  std::uint32_t jobs = usable_cpus();
  bool keeps_facts = false;
  bool quiet = false;
  bool stdio = false;
  /// Why a word of -s or -F is no sort key, if it is now among `read.fields` for that reason.
  std::optional<std::string> unknown_key;

  bool reads_fields() const { return !read.fields.empty() || !read.weight.empty(); }
  bool reads_wall() const { return read.wall == Wall::yes; }
  /// Only wall time shows what happened between the samples of a recording with switch records.
  void prefer_wall() {
    if (!reads_fields() && !reads_wall()) read.wall = Wall::if_recorded;
  }

  /// Throws if reading failed. A field that the profile lacks is a UsageError, as an unknown key is.
  void check_read(const Status& status) const;
};

/// With no `objects`, the evlist has symbols of its own.
Evlist new_evlist(const InputSettings& input, ReportPlan plan,
                  std::shared_ptr<ObjectCache> objects = nullptr);

/// Is told how much of a file has been read. `total` is 0 if the size is unknown. Must not throw.
using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;
/// Makes the Progress of one file, which is destroyed once that file has been read. It may be empty.
using StartProgress = Progress (*)();

class ProfileFile : public Profile {
 public:
  /// Throws if the file cannot be read, unless it is only truncated. With no `objects`, it has symbols of its
  /// own.
  ProfileFile(const InputSettings& input, const ReportPlan& plan, const std::string& path,
              StartProgress start_progress, std::shared_ptr<ObjectCache> objects = nullptr)
      : ProfileFile(input, plan, {&path, 1}, start_progress, std::move(objects)) {}
  /// The sum of several files.
  ProfileFile(const InputSettings& input, const ReportPlan& plan, std::span<const std::string> paths,
              StartProgress start_progress, std::shared_ptr<ObjectCache> objects = nullptr);

  /// Those that have samples.
  const std::vector<Evsel*>& events() const { return events_; }
  const std::shared_ptr<ObjectCache>& objects() const { return objects_; }
  /// Empty unless `InputSettings::keeps_facts` was set.
  const std::vector<Fact>& facts() const { return facts_; }
  const std::optional<std::string>& truncation() const { return truncation_; }
  void add_warning(std::string_view text) { own_warnings_.emplace_back(text); }
  std::size_t nr_warnings() const { return evlist->warnings().size() + own_warnings_.size(); }
  /// The warnings, as lines for the user. Long lists are cut short, and -q leaves none.
  std::vector<std::string> messages() const;

 private:
  void read(Evlist& into, const InputSettings& input, const std::string& path, bool preload,
            const Progress& progress);
  void read_derived(InputSettings input, ReportPlan plan, const std::string& path, const Progress& progress);

  std::shared_ptr<ObjectCache> objects_;
  std::unique_ptr<Evlist> owned_;
  std::vector<Evsel*> events_;
  std::shared_ptr<const Debuginfod> debuginfod_;
  std::vector<Fact> facts_;
  std::vector<std::string> own_warnings_;
  bool has_only_header_;
  bool quiet_;
  std::optional<std::string> truncation_;
};

/// A place for the files of a command, which is never freed. To free symbols and unwind rules one by one
/// takes a tenth of a report, and exiting frees them all at once. They stay reachable, so they are not leaks.
std::vector<ProfileFile>& files_kept_until_exit();

/// How many records of each type the file has. Only perf.data has records, so other formats count their
/// samples.
std::vector<Fact> record_counts(const ProfileFile& profile);

}  // namespace cli
