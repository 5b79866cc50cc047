#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::read {

/// What V8's `.cpuprofile` says. Times are in microseconds.
struct CpuProfile {
  struct Node {
    std::int64_t id = 0, hits = 0, line = -1, column = -1;  ///< The last two count from 0.
    std::optional<std::int64_t> parent = {};
    std::vector<std::int64_t> children = {};
    std::string function = {}, url = {};
  };

  std::vector<Node> nodes;
  double start = 0, end = 0;
  std::vector<std::int64_t> samples;  ///< The id of each one's node.
  std::vector<double> deltas;         ///< From each one's predecessor.
};

/// Throws `ReadError`. `most_items` limits the nodes and samples.
CpuProfile parse_cpu_profile(std::string_view text, std::uint64_t most_items);

}  // namespace PERFHIST_NAMESPACE::read
