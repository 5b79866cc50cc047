#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "report/base/handles.hpp"

namespace PERFHIST_NAMESPACE::report {

/// How an entry's callchains are shown: perf's -g and -G.
struct CallchainSettings {
  enum class Mode { kNone, kGraph, kFractal, kFlat, kFolded };
  enum class Order { kCaller, kCallee };
  enum class Value { kPercent, kPeriod, kCount, kChange };

  Mode mode = Mode::kGraph;
  std::optional<Order> order;
  Value value = Value::kPercent;
  std::optional<std::uint32_t> frame_key;  ///< enum ph_frame_key
  bool branches = false;                   ///< Chains are branch histories.
  double threshold = 0.5;
  std::uint32_t limit = 0;
  bool inverted = false;   ///< -G, which overrides `order`.
  bool requested = false;  ///< -g was given.

  std::uint32_t key() const { return frame_key.value_or(branches ? PH_BY_ADDRESS : PH_BY_FUNCTION); }

  ph_callchain_opts opts() const {
    ph_callchain_opts opts{
        .sz = sizeof opts, .min_percent = threshold, .mode = PH_CALLCHAIN_GRAPH, .limit = limit};
    if (mode == Mode::kFractal) opts.mode = PH_CALLCHAIN_FRACTAL;
    if (mode == Mode::kFlat || mode == Mode::kFolded) opts.mode = PH_CALLCHAIN_FLAT;
    return opts;
  }

  /// Applies the words of perf's -g, with commas between. Throws UsageError on a bad one.
  void apply(std::string_view words);
  /// The words that give these settings.
  std::string words() const;
};

}  // namespace PERFHIST_NAMESPACE::report
