#pragma once
#include <deque>
#include <functional>
#include <map>

#include "analysis/base/function_ids.hpp"
#include "analysis/base/pairing.hpp"
#include "analysis/verdict/run_table.hpp"
#include "perfhist/hists.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// Keeps of each run only its functions' periods, and of the first few also their paths.
class Reducer {
 public:
  /// Takes an event that is reduced, and its functions by Self.
  using Visit = std::function<void(Evsel&, const Hists&)>;
  struct Checkpoint {
    std::uint32_t nr_ids;
    std::size_t nr_namesakes, nr_runs;
  };

  /// If it throws, a part of the run may be left, which `roll_back` removes.
  void add(const ShownProfile& profile, std::size_t side, const ViewOptions& view, const Visit& visit);
  Checkpoint checkpoint() const { return {ids_.size(), namesakes_.size(), runs_.size()}; }
  void roll_back(const Checkpoint& checkpoint) noexcept;

  /// Pairs the runs' events, and gives the first that all have. Throws if there is none.
  RunTable table() const;

 private:
  /// One event of a run. On a hybrid CPU it is the sum of an evsel for each kind of core.
  struct Measure {
    std::string name, unit;
    std::vector<std::string> members = {};
    bool is_default = false;
    double total = 0;
    /// Each is a namesake's number and its Self.
    std::vector<std::pair<std::uint32_t, double>> periods = {};
    std::vector<RunTable::Path> paths = {};
    std::size_t path_bytes = 0;
  };
  struct Run {
    std::string name;
    std::size_t side = kBase;
    bool has_chosen_event = false;
    std::uint64_t lost_samples = 0;
    std::vector<Measure> measures = {};
  };
  /// A function's id, and the path that its entry has.
  using Namesake = std::pair<std::uint32_t, std::string>;

  /// By the name of the measure.
  std::map<std::string_view, std::size_t> path_bytes_of(std::size_t side) const;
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
