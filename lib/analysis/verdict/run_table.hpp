// What a verdict needs of the runs of two builds.
#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <numeric>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::analysis {

inline constexpr std::size_t kBase = 0, kNew = 1;
/// For each side. Fewer runs say next to nothing of their variance.
inline constexpr std::size_t kMinRuns = 3;

/// A figure for each run of the base, and for each of the new build.
using Series = std::array<std::vector<double>, 2>;

inline double mean_of(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

/// Adds `factor` times `part` to `sum`, which has as many runs.
inline void add_to(Series& sum, const Series& part, double factor = 1) {
  for (const std::size_t side : {kBase, kNew}) {
    for (std::size_t run = 0; run < sum[side].size(); ++run) sum[side][run] += factor * part[side][run];
  }
}

struct FunctionName {
  std::string function, dso;
  std::string file = {};  ///< Set only if it tells the function from another of its name.
};

struct RunTable {
  struct Function {
    FunctionName name;
    std::uint32_t frame = 0;  ///< What it is in paths, where functions of one name are one.
    Series periods;           ///< Its Self.
    /// For each side that has lines for it: its mean Self, by a number for the innermost inlined function.
    std::array<std::map<std::uint32_t, double>, 2> by_source = {};
    bool is_rebuilt = true;  ///< False if its object is known to be the same in both builds.
  };
  /// One may occur several times. Those of a function and a side sum to the function's mean there.
  struct Path {
    std::span<const std::uint32_t> callers() const {
      return std::span(frames).first(frames.size() - 1 - nr_after_self);
    }

    /// What it adds to the new build's gain over the base, with the factor `drift` taken out.
    double gain(std::size_t side, double drift) const { return side == kNew ? period / drift : -period; }

    std::vector<std::uint32_t> frames;  ///< Outermost first.
    std::uint32_t function = 0, nr_after_self = 0;
    double period = 0;
  };

  /// A series of zeros.
  Series zeros() const {
    return {std::vector<double>(totals[kBase].size()), std::vector<double>(totals[kNew].size())};
  }

  /// Those that were left out for their samples are among them.
  std::size_t nr_runs(std::size_t side) const { return std::max(totals[side].size(), elapsed[side].size()); }
  bool has_costs() const { return !elapsed[kBase].empty(); }

  std::string event, unit;
  std::array<std::set<std::string, std::less<>>, 2> event_names;  ///< Of the evsels that make up the event.
  std::array<std::string, 2> side_names;
  std::vector<std::string> warnings;
  std::uint64_t lost_samples = 0;
  bool is_user_only = false, samples_cpu = false, has_filters = false;
  bool is_of_binaries = false;  ///< Its functions were compiled, so inlining may have changed them.
  bool is_interleaved = true;
  /// Runs that were throttled or lost samples. They are in no series of periods, unless too few others are
  /// left.
  std::size_t nr_unsound_runs = 0;
  bool has_unsound_runs = false;
  std::array<std::vector<std::size_t>, 2> run_numbers;  ///< Among the side's runs, as they were added.
  double mean_count = 0;                                ///< Of the samples of a base run.
  Series elapsed, cpu_times, peak_bytes;                ///< Empty unless every run has its costs.
  Series totals;                                        ///< What shares are of.
  std::vector<Function> functions;
  std::vector<FunctionName> frames;
  std::array<std::vector<Path>, 2> paths;  ///< Empty if the runs have no callchains.
};

}  // namespace PERFHIST_NAMESPACE::analysis
