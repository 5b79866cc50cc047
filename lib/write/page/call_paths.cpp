#include "write/page/call_paths.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <new>
#include <tuple>
#include <utility>

#include "write/base/analysis.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

using Cell = CallPaths::Cell;
using Details = CallPaths::Details;

/// The frames are in the arena of `CallPaths`, so they may be changed.
LocationId* writable_frames(const Path& path) { return const_cast<LocationId*>(path.leaf_first); }

/// Gives a path the sum of `given` for each slice. If there are several slices, they go to the end of
/// `cells`.
void set_cells(Path& path, Details& details, std::span<Cell> given, std::vector<Cell>& cells) {
  if (given.size() > 1) std::ranges::sort(given, {}, &Cell::slice);
  path.weight = {};
  for (const Cell& cell : given) path.weight += cell.weight;
  if (!given.empty() && given.front().slice == given.back().slice) {
    details.nr_cells = 1;
    details.cell = given.front().slice;
    return;
  }
  const std::size_t first = cells.size();
  for (const Cell& cell : given) {
    if (cells.size() == first || cells.back().slice != cell.slice) cells.push_back({cell.slice, {}});
    cells.back().weight += cell.weight;
  }
  if (cells.size() > UINT32_MAX) throw std::bad_alloc();
  details.nr_cells = static_cast<std::uint32_t>(cells.size() - first);
  details.cell = static_cast<std::uint32_t>(first);
}

}  // namespace

void CallPaths::reserve(std::size_t nr_paths) {
  reserve_for_filling(paths_, nr_paths);
  reserve_for_filling(details_, nr_paths);
  reserve_for_filling(cells_, nr_paths);
}

std::span<LocationId> CallPaths::add(std::size_t nr_frames, std::span<Cell> cells) {
  LocationId* const frames = frames_[frames_.allocate(1 + nr_frames)] + 1;  // Self may go before them.
  Path& path = paths_.emplace_back(Path{.leaf_first = frames,
                                        .depth = static_cast<std::uint32_t>(nr_frames),
                                        .own_entry = static_cast<std::uint32_t>(details_.size())});
  set_cells(path, details_.emplace_back(), cells, cells_);
  return {frames, nr_frames};
}

void CallPaths::complete(std::size_t index, std::uint32_t self, std::uint32_t nr_inlined,
                         std::uint32_t context, std::int64_t base) {
  if (const std::size_t ahead = index + 2 * kPathsAhead; ahead < size())
    paths_[ahead].prefetch(paths_[ahead].depth - 1);
  Path& path = paths_[index];
  // A precise sample's own address can be in another function than its chain's, so Self may be missing.
  const auto candidates = path.frames().first(std::min(path.depth, nr_inlined + 1));
  if (const auto found = std::ranges::find(candidates, LocationId{self}); found != candidates.end()) {
    details_[index].nr_after_self = static_cast<std::uint32_t>(found - candidates.begin());
  } else {
    --path.leaf_first;
    ++path.depth;
    writable_frames(path)[0] = LocationId{self};
  }
  details_[index].context = context;
  details_[index].share = std::abs(percent_of(path.weight.period, base));
}

void CallPaths::sort(std::uint32_t nr_functions, unsigned max_threads) {
  while (functions_.size() < nr_functions)
    functions_.classify(LocationId{functions_.size()}, std::identity());
  PathSorter(paths_, functions_, max_threads).sort();

  // Paths with the same frames go by their details, and then by their old order. So the sum of their shares
  // is rounded alike for any number of threads.
  for (auto first = paths_.begin(), last = first; first != paths_.end(); first = last) {
    last = std::find_if(first + 1, paths_.end(), [](const Path& path) { return path.shared != path.depth; });
    if (last - first == 1) continue;
    const std::uint32_t shared = std::exchange(first->shared, first->depth);
    std::ranges::sort(first, last, {}, [&](const Path& path) {
      const Details& own = details_[path.own_entry];
      return std::tuple(own.context, own.nr_after_self, path.own_entry);
    });
    first->shared = shared;
  }
  std::vector<Details> ordered;
  reserve_for_filling(ordered, size());
  for (const Path& path : paths_) ordered.push_back(details_[path.own_entry]);
  details_ = std::move(ordered);
  merge_equal();
}

void CallPaths::halve_slices() {
  const auto halve = [](std::uint32_t& slice) { slice = (slice + 1) / 2; };
  for (Cell& cell : cells_) halve(cell.slice);
  for (Details& own : details_) {
    if (own.nr_cells == 1) halve(own.cell);
  }
  merge_equal();
}

void CallPaths::merge_equal() {
  std::vector<Cell> cells, parts;
  reserve_for_filling(cells, cells_.size());
  std::uint32_t nr_kept = 0;
  for (std::size_t next = 0; next < size(); ++nr_kept) {
    const std::size_t first = next;
    Path path = paths_[first];
    Details merged = details_[first];
    for (++next;
         next < size() && paths_[next].shared == paths_[next].depth &&
         details_[next].context == merged.context && details_[next].nr_after_self == merged.nr_after_self;
         ++next)
      merged.share += details_[next].share;
    if (next - first > 1 || merged.nr_cells != 1) {
      parts.clear();
      for (std::size_t index = first; index < next; ++index)
        for_each_cell(index, [&](const Cell& cell) { parts.push_back(cell); });
      set_cells(path, merged, parts, cells);
    }
    path.own_entry = nr_kept;
    paths_[nr_kept] = path;
    details_[nr_kept] = merged;
  }
  paths_.resize(nr_kept);
  details_.resize(nr_kept);
  cells_ = std::move(cells);
}

std::size_t CallPaths::estimated_bytes() const {
  // Most numbers take one character. A path has four, and one for each new frame; a cell has up to three.
  constexpr std::size_t kBytesPerPath = 4, kBytesPerCell = 3;
  std::size_t bytes = 0;
  for (std::size_t index = 0; index < size(); ++index) {
    bytes +=
        kBytesPerPath + paths_[index].depth - paths_[index].shared + kBytesPerCell * details_[index].nr_cells;
  }
  return bytes;
}

bool CallPaths::prune(std::size_t max_bytes, std::uint32_t gap, unsigned max_threads) {
  constexpr std::size_t kBytesPerNode = 4;  // A first guess, with the node's part of the paths and cells.
  constexpr std::size_t kShrinkFactor = 4;  // Each try sorts again, so there should be few.
  constexpr std::size_t kMinNodes = 1000;   // With fewer, the flame graph would show too little.
  bool is_pruned = false;
  for (std::size_t max_nodes = max_bytes / kBytesPerNode;
       max_nodes >= kMinNodes && estimated_bytes() > max_bytes; max_nodes /= kShrinkFactor) {
    if (!keep_largest_nodes(max_nodes, gap)) continue;
    is_pruned = true;
    sort(nr_functions(), max_threads);
  }
  return is_pruned;
}

// The nodes are those of the prefix tree of the sorted paths. Node 0 is its root.
bool CallPaths::keep_largest_nodes(std::size_t max_nodes, std::uint32_t gap) {
  std::vector<double> shares{0};
  std::vector<std::size_t> parents{0}, stack{0}, leaves;
  for (const Path& path : paths_) {
    stack.resize(path.shared + 1);
    while (stack.size() <= path.depth) {
      parents.push_back(stack.back());
      stack.push_back(shares.size());
      shares.push_back(0);
    }
    shares[leaves.emplace_back(stack.back())] += details_[path.own_entry].share;
  }
  if (shares.size() <= max_nodes) return false;
  for (std::size_t node = shares.size() - 1; node > 0; --node) shares[parents[node]] += shares[node];
  std::vector<double> ranked = shares;
  std::ranges::nth_element(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(max_nodes), std::greater());
  const double largest_dropped = ranked[max_nodes];

  bool is_pruned = false;
  for (std::size_t index = 0; index < size(); ++index) {
    Path& path = paths_[index];
    std::uint32_t nr_kept = path.depth;
    for (std::size_t node = leaves[index]; node > 0 && shares[node] <= largest_dropped; node = parents[node])
      --nr_kept;
    const std::uint32_t self_position = path.depth - 1 - details_[index].nr_after_self;
    if (nr_kept > 0 && path.at(nr_kept - 1) == LocationId{gap}) --nr_kept;
    if (nr_kept >= self_position) continue;
    const LocationId self = path.at(self_position);
    path.leaf_first += path.depth - (nr_kept + 2);
    path.depth = nr_kept + 2;
    writable_frames(path)[0] = self;
    writable_frames(path)[1] = LocationId{gap};
    details_[index].nr_after_self = 0;
    is_pruned = true;
  }
  return is_pruned;
}

}  // namespace PERFHIST_NAMESPACE::write
