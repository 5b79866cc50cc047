#include "report/page/call_paths.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "perfhist/detail/base/huge_pages.hpp"
#include "perfhist/detail/base/prefetch.hpp"
#include "report/base/numbers.hpp"
#include "report/model/path_walker.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

using detail::prefetch_line, detail::reserve_for_filling;

void append_digits(std::string& text, std::uint64_t value) {
  constexpr unsigned kZero = '?', kRadix = 32;
  for (; value >= kRadix; value /= kRadix) text += static_cast<char>(kZero + kRadix + value % kRadix);
  text += static_cast<char>(kZero + value);
}

/// Writes a function as its place among the callees of its caller, which mostly takes one character.
class CalleeCodes {
 public:
  explicit CalleeCodes(std::uint32_t nr_functions) : nr_callees_(nr_functions) {}

  void append(std::string& text, std::uint32_t caller, std::uint32_t callee) {
    const auto [code, is_new] = codes_.try_emplace(std::uint64_t{caller} << 32 | callee);
    append_digits(text, code->second);
    if (!is_new) return;
    append_digits(text, callee);
    code->second = ++nr_callees_[caller];
  }

 private:
  std::unordered_map<std::uint64_t, std::uint32_t> codes_;
  std::vector<std::uint32_t> nr_callees_;  // By function.
};

void append_cell(std::string& text, const CallPaths::Cell& cell, std::uint32_t slice_before,
                 std::uint64_t step) {
  const bool is_one_step = cell.count == 1 && cell.period > 0 && magnitude(cell.period) == step;
  append_digits(text, 2 * std::uint64_t{cell.slice - slice_before} + (is_one_step ? 0 : 1));
  if (is_one_step) return;
  append_digits(text, cell.count < 0 || cell.period < 0 ? 0 : magnitude(cell.count) + 1);
  if (cell.count < 0 || cell.period < 0) {
    append_digits(text, (cell.count < 0 ? 2U : 0U) + (cell.period < 0 ? 1U : 0U));
    append_digits(text, magnitude(cell.count));
  }
  append_digits(text, magnitude(cell.period) / step);
}

}  // namespace

void CallPaths::reserve(std::size_t nr_paths) {
  reserve_for_filling(paths_, nr_paths);
  reserve_for_filling(cells_, 2 * nr_paths);
}

std::span<std::uint32_t> CallPaths::add(std::size_t nr_frames) {
  constexpr std::size_t kFirstChunk = 1024, kLargestChunk = std::size_t{8} << 20;
  const std::size_t room = nr_frames + 1;  // One more may be needed for Self.
  if (chunks_.empty() || chunks_.back().capacity() - chunks_.back().size() < room) {
    const std::size_t size =
        chunks_.empty() ? kFirstChunk : std::min(8 * chunks_.back().capacity(), kLargestChunk);
    reserve_for_filling(chunks_.emplace_back(), std::max(size, room));
  }
  chunks_.back().resize(chunks_.back().size() + room);
  std::uint32_t* const frames = std::span(chunks_.back()).last(room).data();
  paths_.push_back({frames, cells_.size(), static_cast<std::uint32_t>(nr_frames)});
  return {frames, nr_frames};
}

void CallPaths::add_cell(const Cell& cell) {
  if (paths_.back().nr_cells == 0 || cells_.back().slice != cell.slice) {
    cells_.push_back({cell.slice, 0, 0});
    ++paths_.back().nr_cells;
  }
  cells_.back().count += cell.count;
  cells_.back().period += cell.period;
}

void CallPaths::complete(std::size_t index, std::uint32_t self, std::size_t nr_inlined, std::uint32_t context,
                         double share) {
  if (index + 16 < paths_.size()) prefetch_line(paths_[index + 16].frames + paths_[index + 16].size);
  Stored& path = paths_[index];
  const std::optional<std::uint32_t> nr_after_self = find_self(frames_of(path), nr_inlined, self);
  if (!nr_after_self) path.frames[path.size++] = self;
  path.nr_after_self = nr_after_self.value_or(0);
  path.self = self;
  path.context = context;
  path.share = share;
}

void CallPaths::halve_slices() {
  for (Cell& cell : cells_) cell.slice = (cell.slice + 1) / 2;
  join_equal();
}

void CallPaths::sort(std::uint32_t nr_functions) {
  nr_functions_ = nr_functions;
  sort_by_frames();
  join_equal();
}

// A radix sort on as many frames at a time as fit into a word, so that a path's frames are fetched few times.
void CallPaths::sort_by_frames() {
  struct Item {
    std::uint64_t key;
    std::uint32_t path, nr_shared;
  };
  struct Run {  // Of items whose first `depth` frames are the same.
    std::size_t begin, end;
    std::uint32_t depth;
  };
  if (paths_.empty()) return;
  const auto bits = static_cast<std::uint32_t>(std::bit_width(nr_functions_)), width = 64 / bits;
  std::vector<Item> items(paths_.size());
  for (std::uint32_t index = 0; index < items.size(); ++index) items[index].path = index;
  for (std::vector<Run> runs{{0, items.size(), 0}}; !runs.empty();) {
    const auto [begin, end, depth] = runs.back();
    runs.pop_back();
    const std::span<Item> run = std::span(items).subspan(begin, end - begin);
    const std::uint32_t shared_with_previous = run[0].nr_shared;
    for (Item& item : run) {
      if (&item + 16 <= &run.back()) prefetch_line(&paths_[(&item)[16].path]);
      if (&item + 8 <= &run.back()) prefetch_line(paths_[(&item)[8].path].frames + depth);
      const std::span<const std::uint32_t> frames = frames_of(paths_[item.path]);
      item.key = 0;
      for (std::uint32_t at = depth, shift = 64; at < depth + width && at < frames.size(); ++at)
        item.key |= (std::uint64_t{frames[at]} + 1) << (shift -= bits);
    }
    // Often most items have one key, probably the middle item's. Those are set aside unsorted.
    const std::uint64_t common = run[run.size() / 2].key;
    const auto same =
        std::partition(run.begin(), run.end(), [&](const Item& item) { return item.key < common; });
    const auto after = std::partition(same, run.end(), [&](const Item& item) { return item.key == common; });
    std::ranges::sort(run.begin(), same, {}, &Item::key);
    std::ranges::sort(after, run.end(), {}, &Item::key);
    for (std::size_t first = 0, last = 0; first < run.size(); first = last) {
      while (last < run.size() && run[last].key == run[first].key) ++last;
      const std::uint32_t nr_shared =
          first == 0
              ? shared_with_previous
              : depth +
                    static_cast<std::uint32_t>(std::countl_zero(run[first].key ^ run[first - 1].key)) / bits;
      if (last - first > 1 && paths_[run[first].path].size >= depth + width) {
        runs.push_back({begin + first, begin + last, depth + width});
      } else if (last - first > 1) {
        const std::span<Item> equal = run.subspan(first, last - first);
        std::ranges::sort(equal, {},
                          [&](const Item& item) { return std::pair(rest_of(paths_[item.path]), item.path); });
        for (Item& item : equal) item.nr_shared = paths_[item.path].size;
      }
      run[first].nr_shared = nr_shared;
    }
  }
  std::vector<Stored> sorted;
  reserve_for_filling(sorted, items.size());
  for (const Item& item : items) sorted.emplace_back(paths_[item.path]).nr_shared = item.nr_shared;
  paths_ = std::move(sorted);
}

void CallPaths::join_equal() {
  std::vector<Cell> cells, own;
  reserve_for_filling(cells, cells_.size());
  std::size_t nr_kept = 0;
  for (std::size_t next = 0; next < paths_.size();) {
    if (next + 16 < paths_.size()) prefetch_line(cells_of(paths_[next + 16]).data());
    Stored path = paths_[next++];
    own.assign(cells_of(path).begin(), cells_of(path).end());
    for (; next < paths_.size() && paths_[next].nr_shared == paths_[next].size &&
           rest_of(paths_[next]) == rest_of(path);
         ++next) {
      own.insert(own.end(), cells_of(paths_[next]).begin(), cells_of(paths_[next]).end());
      path.share += paths_[next].share;
    }
    std::ranges::sort(own, {}, &Cell::slice);
    path.first_cell = cells.size();
    for (const Cell& cell : own) {
      if (cells.size() == path.first_cell || cells.back().slice != cell.slice)
        cells.push_back({cell.slice, 0, 0});
      cells.back().count += cell.count;
      cells.back().period += cell.period;
    }
    path.nr_cells = static_cast<std::uint32_t>(cells.size() - path.first_cell);
    paths_[nr_kept++] = path;
  }
  paths_.resize(nr_kept);
  cells_ = std::move(cells);
}

std::size_t CallPaths::cost() const {
  constexpr std::size_t kNumbersOfAPath = 4, kDigitsOfACell = 3;
  std::size_t bytes = kDigitsOfACell * cells_.size();
  for (const Stored& path : paths_) bytes += kNumbersOfAPath + path.size - path.nr_shared;
  return bytes;
}

bool CallPaths::fit(std::size_t room, std::uint32_t gap) {
  constexpr std::size_t kLeastNodes = 1000;
  bool has_folded = false;
  for (std::size_t most_nodes = room / 4; most_nodes >= kLeastNodes && cost() > room; most_nodes /= 4) {
    has_folded |= fold(most_nodes, gap);
    sort(nr_functions_);
  }
  return has_folded;
}

// Keeps the largest nodes of the tree that the sorted paths make.
bool CallPaths::fold(std::size_t most_nodes, std::uint32_t gap) {
  std::vector<double> shares{0};
  std::vector<std::size_t> parents{0}, stack{0}, last_nodes;
  for (const Stored& path : paths_) {
    stack.resize(path.nr_shared + 1);
    while (stack.size() <= path.size) {
      parents.push_back(stack.back());
      stack.push_back(shares.size());
      shares.push_back(0);
    }
    shares[last_nodes.emplace_back(stack.back())] += path.share;
  }
  if (shares.size() <= most_nodes) return false;
  for (std::size_t node = shares.size() - 1; node > 0; --node) shares[parents[node]] += shares[node];
  std::vector<double> ranked = shares;
  std::ranges::nth_element(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(most_nodes), std::greater());

  bool has_folded = false;
  for (std::size_t index = 0; index < paths_.size(); ++index) {
    Stored& path = paths_[index];
    std::uint32_t nr_kept = path.size;
    for (std::size_t node = last_nodes[index]; node > 0 && shares[node] <= ranked[most_nodes];
         node = parents[node])
      --nr_kept;
    const std::uint32_t self = path.size - 1 - path.nr_after_self;
    if (nr_kept > 0 && path.frames[nr_kept - 1] == gap) --nr_kept;
    if (nr_kept >= self) continue;
    path.frames[nr_kept + 1] = path.frames[self];
    path.frames[nr_kept] = gap;
    path.size = nr_kept + 2;
    path.nr_after_self = 0;
    has_folded = true;
  }
  return has_folded;
}

std::uint64_t CallPaths::period_step() const {
  std::uint64_t step = 0;
  for (const Cell& cell : cells_) {
    if (magnitude(cell.period) != step) step = std::gcd(step, magnitude(cell.period));
  }
  return std::max<std::uint64_t>(step, 1);
}

std::int64_t CallPaths::period_of(const Stored& path) const {
  std::int64_t period = 0;
  for (const Cell& cell : cells_of(path)) period += cell.period;
  return period;
}

void CallPaths::prefetch_new_frames(const Stored& path) const {
  if (&paths_.back() - &path >= 8) prefetch_line((&path)[8].frames + (&path)[8].nr_shared);
}

// A function gains all that is summed while it is on the stack, so shared frames cost nothing.
std::vector<std::int64_t> CallPaths::totals(const std::function<bool(std::uint32_t)>& counts) const {
  std::vector<std::int64_t> totals(nr_functions_), sum_at_entry(nr_functions_);
  std::vector<std::uint32_t> nr_open(nr_functions_), stack;
  std::int64_t sum = 0;
  const auto leave_until = [&](std::size_t depth) {
    for (; stack.size() > depth; stack.pop_back()) {
      if (--nr_open[stack.back()] == 0) totals[stack.back()] += sum - sum_at_entry[stack.back()];
    }
  };
  for (const Stored& path : paths_) {
    prefetch_new_frames(path);
    leave_until(path.nr_shared);
    for (const std::uint32_t function : frames_of(path).subspan(path.nr_shared)) {
      if (nr_open[function]++ == 0) sum_at_entry[function] = sum;
      stack.push_back(function);
    }
    if (counts(path.context)) sum += period_of(path);
  }
  leave_until(0);
  return totals;
}

CallPaths::Encoded CallPaths::encoded() const {
  const std::uint64_t step = period_step();
  std::string text;
  text.reserve(cost());
  CalleeCodes callees(nr_functions_);
  std::uint32_t depth = 0;
  for (const Stored& path : paths_) {
    prefetch_new_frames(path);
    const std::span<const std::uint32_t> frames = frames_of(path);
    append_digits(text, depth - path.nr_shared);
    append_digits(text, path.size - path.nr_shared);
    for (depth = path.nr_shared; depth < path.size; ++depth)
      callees.append(text, depth > 0 ? frames[depth - 1] : 0, frames[depth]);
    append_digits(text, 2 * std::uint64_t{path.context} + (path.nr_after_self != 0 ? 1 : 0));
    if (path.nr_after_self != 0) append_digits(text, path.nr_after_self);
    append_digits(text, path.nr_cells);
    for (std::uint32_t slice = 0; const Cell& cell : cells_of(path))
      append_cell(text, cell, std::exchange(slice, cell.slice), step);
  }
  return {std::move(text), step};
}

}  // namespace PERFHIST_NAMESPACE::report
