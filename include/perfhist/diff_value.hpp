#pragma once
#include <cstdint>
#include <optional>

#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE {

/// A side's result. What a side lacks counts as 0.
enum class DiffCompute : std::uint8_t {
  delta_abs,  ///< Its share less the baseline's, ordered by magnitude.
  delta,
  ratio,  ///< Its period over the baseline's. None if the baseline lacks the entry.
  wdiff,  ///< Its weighted period less the baseline's. None as for a ratio.
  share,  ///< Its own share, as for the members of an event group.
};

struct DiffOptions {
  DiffCompute compute = DiffCompute::delta_abs;
  /// The side whose results order the entries, descending; 0 for the baseline's period.
  std::uint32_t order = 0;
  std::int64_t baseline_weight = 1;  ///< These two are for `wdiff`.
  std::int64_t weight = 1;
  bool baseline_only = false;  ///< Only entries that the baseline and another side have.
};

/// An entry on one side.
struct DiffValue {
  std::uint32_t index = kNone;  ///< The entry, block or stream in that side's snapshot. A path that is not
                                ///< among the side's hottest has none, but it has its period and share.
  /// Includes children if the hists has them. For a block, the self period of its function's samples.
  std::int64_t period = 0;
  double share = 0;  ///< `period` over that side's base, where 1 is all.
  std::optional<double> result = {};
  /// For a block, the change of its exact average, where `result` is that of the whole ones. Otherwise
  /// `result`.
  std::optional<double> exact_result = {};

  bool is_present() const { return index != kNone; }
};

/// What found no partner between a side and the baseline, as shares of self periods.
struct Unpaired {
  double only_in_baseline = 0;
  double only_here = 0;
};

}  // namespace PERFHIST_NAMESPACE
