// Tells from repeated runs whether a build is slower. Part of perfhist::io, not of the header-only core.
#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "perfhist/write.hpp"

namespace PERFHIST_NAMESPACE {

/// The values are those of the C ABI's `PH_VERDICT_*`.
enum class Outcome : std::uint8_t { too_little_evidence, no_regression, regression };

/// How the number of runs is chosen.
enum class Stopping : std::uint8_t {
  fixed,       ///< Beforehand. To ask again after more runs would raise the chance of a false alarm.
  sequential,  ///< Pairs of runs are added for as long as there is too little evidence. Ask as often as you
               ///< like.
  last,        ///< The same, but no more will come.
};

/// What a verdict goes by. The figures are in percent, from 0 to 100.
struct Criteria {
  double min_effect = 1;  ///< The least change to report, of the baseline's total.
  double alpha = 5;       ///< The chance of any false alarm.
  double rule_out = 10;   ///< The regression that must be excluded for a pass; 0 for none.
  Stopping stopping = Stopping::fixed;

  bool operator==(const Criteria&) const = default;
};

/// What a whole run took, as `wait4` tells. If every run has its `elapsed`, the two times are tested too.
struct RunCosts {
  std::uint64_t elapsed = 0;   ///< In nanoseconds.
  std::uint64_t cpu_time = 0;  ///< In nanoseconds, with the kernel's.
  std::uint64_t peak_bytes = 0;
};

struct Judgement {
  Outcome outcome = Outcome::too_little_evidence;
  std::size_t nr_more_runs = 0;  ///< For each side, roughly. It is 0 if more would not change the outcome.
  bool wants_waits = false;      ///< The new build waits longer, and `add_waits` could say where.
};

struct RunsOptions {
  ViewOptions view = {};
  std::optional<std::string> event = {};  ///< For the runs that name none.
  /// Set it to be able to write a page. It is called twice at each build's first run, for an empty evlist
  /// with that run's options and symbols but no cap. Those then hold the build's samples.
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
  virtual Status add(const Profile& run, Build build, const RunCosts& costs = {}) = 0;
  /// Takes the wall time of a further run, which is not tested, to name the functions that wait longer.
  virtual Status add_waits(const Profile& run, Build build) = 0;
  /// These two judge the runs so far. The nth runs of the two builds count as a pair.
  virtual Result<Judgement> judge(const Criteria& criteria = {}) = 0;
  virtual Result<Outcome> write(const Sink& sink, const VerdictOptions& options = {}) = 0;
};

Result<std::unique_ptr<Runs>> create_runs(const RunsOptions& options = {});

}  // namespace PERFHIST_NAMESPACE
