// Tells from repeated runs whether a build is slower. Part of perfhist::io, not of the header-only core.
#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "perfhist/write.hpp"

namespace PERFHIST_NAMESPACE {

/// The values are those of the C ABI's `PH_VERDICT_*`.
enum class Outcome : std::uint8_t { too_little_evidence, no_regression, regression };

/// What a verdict goes by. All are in percent, from 0 to 100.
struct Criteria {
  double min_effect = 1;  ///< The least change to report, of the baseline's total.
  double alpha = 5;       ///< The chance of any false alarm.
  double rule_out = 0;    ///< The regression that must be excluded for a pass; 0 for none.

  bool operator==(const Criteria&) const = default;
};

struct RunsOptions {
  ViewOptions view = {};
  std::optional<std::string> event = {};  ///< For the runs that name none.
  /// Set it to be able to write a page. It is called at each build's first run, for an empty evlist with that
  /// run's options and symbols but no cap, which then holds the sum of the build's samples.
  std::function<Evlist()> new_evlist = {};
};

struct VerdictOptions {
  std::string format = "text";  ///< Or `json`, `markdown` or `html`.
  Criteria criteria = {};
  Warn warn = {};  ///< With none, warnings are dropped.
};

/// The runs of two builds. They are added one by one, so that only one need be in memory.
class Runs {
 public:
  enum class Build : std::uint8_t { baseline, changed };

  virtual ~Runs() = default;
  /// Resolves the run's symbols, which is a write. Its evlist is then no longer needed. If it fails or
  /// throws, the runs are as they were.
  virtual Status add(const Profile& run, Build build) = 0;
  /// Writes the verdict on the runs so far. Choose the number of runs first: to ask again after each run
  /// until the verdict suits raises the chance of a false alarm.
  virtual Result<Outcome> write(const Sink& sink, const VerdictOptions& options = {}) = 0;
};

Result<std::unique_ptr<Runs>> create_runs(const RunsOptions& options = {});

}  // namespace PERFHIST_NAMESPACE
