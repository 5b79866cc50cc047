// Who calls whom.
#pragma once
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "report/base/handles.hpp"

namespace PERFHIST_NAMESPACE::report {

/// A caller's id in the high half, and its callee's in the low half.
using CallId = std::uint64_t;

/// For each call, the period of the samples that contain it, each sample once. `tree` has whole chains from
/// caller to callee, and `id_of(frame)` numbers a function. A prefix that chains share is visited once.
template <class IdOf>
std::unordered_map<CallId, std::int64_t> sum_calls(const Callchain& tree, const IdOf& id_of) {
  struct Call {
    std::int64_t period = 0;
    bool is_open = false;  // It is on the current path, whose samples it has already counted.
  };
  struct Level {
    std::size_t nr_open;
    std::uint32_t last_function;
  };
  std::unordered_map<CallId, Call> calls;
  std::vector<Call*> open;
  std::vector<Level> path;
  for (std::uint32_t index = 0, end = tree.nr_nodes(); index < end; ++index) {
    const ph_callchain_node node = tree.node(index);
    path.resize(node.depth);
    const Level parent = path.empty() ? Level{0, PH_NONE} : path.back();
    for (; open.size() > parent.nr_open; open.pop_back()) open.back()->is_open = false;
    std::uint32_t caller = parent.last_function;
    for (std::uint32_t frame = 0; frame < node.nr_frames; ++frame) {
      const std::uint32_t callee = id_of(tree.frame(index, frame));
      if (caller != PH_NONE) {
        if (Call& call = calls[CallId{caller} << 32 | callee]; !std::exchange(call.is_open, true)) {
          call.period += node.hit + node.children_hit;
          open.push_back(&call);
        }
      }
      caller = callee;
    }
    path.push_back({open.size(), caller});
  }
  std::unordered_map<CallId, std::int64_t> periods(calls.size());
  for (const auto& [id, call] : calls) periods[id] = call.period;
  return periods;
}

}  // namespace PERFHIST_NAMESPACE::report
