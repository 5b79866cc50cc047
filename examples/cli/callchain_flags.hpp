#pragma once
#include <optional>
#include <string_view>

#include "command.hpp"
#include "handles.hpp"

namespace cli {

/// How an entry's callchains are shown: perf's -g and -G.
struct CallchainFlags {
  enum class Mode { kNone, kGraph, kFractal, kFlat, kFolded };
  enum class Order { kCaller, kCallee };
  enum class Value { kPercent, kPeriod, kCount };

  Mode mode = Mode::kGraph;
  std::optional<Order> order;
  Value value = Value::kPercent;
  std::uint32_t frame_key = PH_BY_FUNCTION;
  double threshold = 0.5;
  std::uint32_t limit = 0;
  bool inverted = false;   ///< -G, which overrides `order`.
  bool requested = false;  ///< -g was given.

  Flags flags();
  /// Applies the value of one -g.
  void parse(std::string_view words);
  ph_callchain_opts opts() const;
};

}  // namespace cli
