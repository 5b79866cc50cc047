#pragma once
#include <deque>
#include <map>

#include "analysis/base/function_ids.hpp"
#include "analysis/base/pairing.hpp"
#include "analysis/verdict/run_table.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// Keeps of each run only its functions' periods, and of the first few also their paths.
class Reducer {
 public:
  /// One event of a run. On a hybrid CPU it is the sum of an evsel for each kind of core.
  struct Measure {
    std::string name, unit;
    std::vector<std::string> members;
    std::uint32_t flags = 0;
    double total = 0;
    std::vector<std::pair<std::uint32_t, double>> periods =
        {};  ///< Each is a namesake's number and its Self.
    std::vector<RunTable::Path> paths = {};
  };
  struct Run {
    std::string name;
    std::size_t side = kBase;
    bool has_chosen_event = false;
    std::uint64_t lost_samples = 0;
    std::vector<Measure> measures = {};
  };

  /// The run counts only once it is given to `keep`.
  Run reduce(const ShownProfile& profile, bool is_new, const ViewSettings& view, bool keeps_chains);
  void keep(Run run);

  /// Pairs the runs' events, and gives the first that all have. Throws if there is none.
  RunTable table(const Warn& warn) const;

 private:
  /// A function's id, and the path that its entry has.
  using Namesake = std::pair<std::uint32_t, std::string>;

  void add_event(Measure& measure, Evsel* event, const ViewOptions& view, bool wants_paths);
  static std::vector<const Measure*> paired_measures(const std::vector<const Run*>& runs, const Warn& warn);
  /// Fills the table's frames and functions, and returns the function of each namesake and the frame of each
  /// id.
  std::pair<std::vector<std::uint32_t>, std::vector<std::uint32_t>> list_functions(
      std::span<const Measure* const> measures, RunTable& table) const;

  FunctionIds ids_;
  std::map<Namesake, std::uint32_t> numbers_;
  std::deque<Namesake> namesakes_;
  std::deque<Run> runs_;
  std::map<std::pair<std::size_t, std::string>, std::size_t> path_bytes_;  // By side and event.
};

}  // namespace PERFHIST_NAMESPACE::analysis
