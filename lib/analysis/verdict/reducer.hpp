#pragma once
#include <deque>
#include <functional>
#include <map>

#include "analysis/base/function_ids.hpp"
#include "analysis/base/pairing.hpp"
#include "analysis/base/path_walker.hpp"
#include "analysis/verdict/run_table.hpp"
#include "perfhist/hists.hpp"
#include "perfhist/runs.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// Keeps of each run only its functions' periods, and of the first few also their paths and inlined code.
class Reducer {
 public:
  /// Takes an event of one of the first runs, and its functions by Self.
  using Visit = std::function<void(Evsel&, const Hists&)>;
  struct Checkpoint {
    std::uint32_t nr_ids;
    std::size_t nr_namesakes, nr_runs;
  };

  /// If it throws, a part of the run may be left, which `roll_back` removes.
  void add(const ShownProfile& profile, std::size_t side, const RunCosts& costs, const ViewOptions& view,
           const Visit& visit);
  std::size_t nr_runs(std::size_t side) const;
  Checkpoint checkpoint() const { return {ids_.size(), namesakes_.size(), runs_.size()}; }
  void roll_back(const Checkpoint& checkpoint) noexcept;

  /// Pairs the runs' events, and gives the first that all have. Throws if there is none.
  RunTable table() const;

 private:
  /// The code of one function, inlined or not, within a namesake.
  struct Source {
    std::uint32_t number, id;
    double period;
  };
  /// One event of a run. On a hybrid CPU it is the sum of an evsel for each kind of core.
  struct Measure {
    std::string name, unit;
    std::vector<std::string> members = {};
    bool is_default = false, is_user_only = false, has_kernel = false, is_of_binaries = false;
    double total = 0, count = 0;
    /// Each is a namesake's number and its Self.
    std::vector<std::pair<std::uint32_t, double>> periods = {};
    std::vector<RunTable::Path> paths = {};
    std::size_t path_bytes = 0;
    std::vector<Source> sources = {};
    std::set<std::pair<std::string, std::string>> builds = {};  ///< Objects' names, with their build ids.
  };
  struct Run {
    std::string name;
    std::size_t side = kBase;
    bool has_chosen_event = false;
    std::uint64_t lost_samples = 0;
    bool is_unsound = false;
    RunCosts costs = {};
    std::vector<Measure> measures = {};
  };
  /// A function's id, and the path that its entry has.
  using Namesake = std::pair<std::uint32_t, std::string>;

  /// By the name of the measure.
  std::map<std::string_view, std::size_t> path_bytes_of(std::size_t side) const;
  std::uint32_t number_of(PathWalker& walker, const Hists& hists, std::uint32_t entry);
  void add_sources(Measure& measure, Evsel& event, const ViewOptions& view);
  std::vector<const Run*> list_runs(RunTable& table) const;
  static void find_unchanged_objects(std::span<const Measure* const> measures, RunTable& table);
  void add_entries(Measure& measure, const Hists& hists, bool wants_paths);
  static std::vector<const Measure*> paired_measures(const std::vector<const Run*>& runs, const Warn& warn);
  /// Fills the table's frames and functions, and returns the function of each namesake and the frame of each
  /// id.
  std::pair<std::vector<std::uint32_t>, std::vector<std::uint32_t>> list_functions(
      std::span<const Measure* const> measures, RunTable& table) const;

  FunctionIds ids_;
  std::map<Namesake, std::uint32_t> numbers_;
  std::deque<Namesake> namesakes_;
  std::deque<Run> runs_;
};

}  // namespace PERFHIST_NAMESPACE::analysis
