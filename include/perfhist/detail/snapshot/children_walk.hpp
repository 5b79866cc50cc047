#pragma once
#include <cstdint>
#include <vector>

#include "perfhist/detail/snapshot/paths.hpp"
#include "perfhist/hists_options.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// An entry that is on a walk's stack: the first path that had it there, and its distance from the root.
struct OpenEntry {
  std::uint32_t begin = 0;
  std::uint32_t position = kNone;
};
/// By entry. A walk leaves none open, so the next can use the same.
using OpenEntries = PagedVector<OpenEntry>;

/// Calls `emit(entry, PathRange)` for the sorted paths, from `begin` to before `end`, that count in each
/// entry's children. A path is emitted once for an entry, at the entry's first frame in chain order. It is
/// not emitted for its own entry, which counts it as self. Frames that a path shares with the path before
/// cost nothing. `entry_at(path, position)` and `own_entry(path)` return an entry, or `kNone` for one that is
/// hidden.
template <typename EntryAt, typename OwnEntry, typename Emit>
void walk_children(const Paths& paths, std::uint32_t begin, std::uint32_t end, ChainOrder order,
                   OpenEntries& open, const EntryAt& entry_at, const OwnEntry& own_entry, const Emit& emit) {
  struct Undo {
    std::uint32_t entry, outer_position;
  };
  std::vector<Undo> stack;
  const auto flush = [&](std::uint32_t entry, std::uint32_t until) -> OpenEntry& {
    OpenEntry& state = open.extended_to(entry, {});
    if (state.position != kNone && state.begin < until)
      emit(entry, PathRange{state.begin, until, state.position});
    state.begin = until;
    return state;
  };

  for (std::uint32_t index = begin; index <= end; ++index) {
    const Path& path = paths[index];  // There is one past the last.
    const std::uint32_t shared = index == begin || index == end ? 0 : path.shared;
    for (; stack.size() > shared; stack.pop_back()) {
      if (stack.back().entry != kNone)
        flush(stack.back().entry, index).position = stack.back().outer_position;
    }
    if (index == end) break;
    if (const auto ahead = static_cast<std::uint32_t>(index + kPathsAhead); ahead < paths.size())
      paths[ahead].prefetch(paths[ahead].shared);

    for (std::uint32_t position = shared; position < path.depth; ++position) {
      const std::uint32_t entry = entry_at(path, position);
      if (entry == kNone || (order == ChainOrder::caller && open.extended_to(entry, {}).position != kNone)) {
        stack.push_back({kNone, kNone});
      } else {
        stack.push_back({entry, std::exchange(flush(entry, index).position, position)});
      }
    }
    if (const std::uint32_t entry = own_entry(path); entry != kNone) flush(entry, index).begin = index + 1;
  }
}

}  // namespace PERFHIST_NAMESPACE::detail
