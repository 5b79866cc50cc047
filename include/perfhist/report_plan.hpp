// What an output needs of a profile, known before the profile is read. Part of perfhist::io with reports,
// not of the header-only core.
#pragma once
#include <cstdint>

#include "perfhist/evlist_options.hpp"
#include "perfhist/runs.hpp"
#include "perfhist/write.hpp"

namespace PERFHIST_NAMESPACE {

/// An evlist that keeps only what a plan names is faster to fill, and smaller.
struct ReportPlan {
  std::uint32_t dimensions = 0;  ///< Bits of `dimension`. A host may add its own.
  bool preload = false;          ///< Nearly every symbol will be needed, so set `ReadOptions::preload`.

  /// Options that keep `dimensions` and no more. `time_quantum` is used only if time is among them.
  EvlistOptions evlist_options(std::uint64_t time_quantum) const;
};

/// These plan for `write_profile`, `write_diff` and `create_runs`. They fail for options that no profile
/// could satisfy, such as an unknown key or a bad pattern, which spares the user a long read.
Result<ReportPlan> plan_profile(const WriteOptions& options);
Result<ReportPlan> plan_diff(const WriteOptions& options);
Result<ReportPlan> plan_runs(const RunsOptions& options);

}  // namespace PERFHIST_NAMESPACE
