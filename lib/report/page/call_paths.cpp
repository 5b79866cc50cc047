#include "report/page/call_paths.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "report/base/numbers.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

void append_digits(std::string& text, std::uint64_t value) {
  constexpr unsigned kZero = '?', kRadix = 32;
  for (; value >= kRadix; value /= kRadix) text += static_cast<char>(kZero + kRadix + value % kRadix);
  text += static_cast<char>(kZero + value);
}

/// Writes a function as its place among the callees of its caller, which mostly takes one character.
class CalleeCodes {
 public:
  void append(std::string& text, std::uint32_t caller, std::uint32_t callee) {
    const auto [code, is_new] = codes_.try_emplace(std::uint64_t{caller} << 32 | callee);
    append_digits(text, code->second);
    if (!is_new) return;
    append_digits(text, callee);
    code->second = ++nr_callees_[caller];
  }

 private:
  std::unordered_map<std::uint64_t, std::uint32_t> codes_;
  std::unordered_map<std::uint32_t, std::uint32_t> nr_callees_;
};

auto rest_of(const CallPaths::Path& path) { return std::tuple(path.context, path.nr_after_self, path.slice); }

}  // namespace

void CallPaths::start_paths(std::span<const std::uint32_t> frames) {
  latest_begin_ = frames_.size();
  frames_.insert(frames_.end(), frames.begin(), frames.end());
}

void CallPaths::add(const Path& path) {
  paths_.push_back({path, latest_begin_, static_cast<std::uint32_t>(frames_.size() - latest_begin_)});
}

void CallPaths::halve_slices() {
  for (Stored& path : paths_) path.slice = (path.slice + 1) / 2;
  join_equal();
}

void CallPaths::sort() {
  const auto nr_shared = [this](const Stored& a, const Stored& b) {
    if (a.begin == b.begin) return std::min(a.size, b.size);
    return static_cast<std::uint32_t>(std::ranges::mismatch(frames_of(a), frames_of(b)).in1 -
                                      frames_of(a).begin());
  };
  std::ranges::sort(paths_, [&](const Stored& a, const Stored& b) {
    const std::uint32_t at = nr_shared(a, b);
    if (at < a.size && at < b.size) return frames_of(a)[at] < frames_of(b)[at];
    return a.size != b.size ? a.size < b.size : rest_of(a) < rest_of(b);
  });
  for (std::size_t index = 0; index < paths_.size(); ++index)
    paths_[index].nr_shared = index > 0 ? nr_shared(paths_[index - 1], paths_[index]) : 0;
  join_equal();
}

void CallPaths::join_equal() {
  std::size_t nr_kept = 0;
  for (const Stored path : paths_) {
    Stored* const last = nr_kept > 0 ? &paths_[nr_kept - 1] : nullptr;
    if (last != nullptr && path.nr_shared == path.size && rest_of(*last) == rest_of(path)) {
      last->count += path.count;
      last->period += path.period;
      last->share += path.share;
    } else {
      paths_[nr_kept++] = path;
    }
  }
  paths_.resize(nr_kept);
}

std::size_t CallPaths::cost() const {
  const std::size_t numbers_of_path = has_slices_ ? 7 : 5;
  std::size_t bytes = 0;
  for (const Stored& path : paths_) bytes += numbers_of_path + path.size - path.nr_shared;
  return bytes;
}

bool CallPaths::fit(std::size_t room, std::uint32_t gap) {
  constexpr std::size_t kLeastNodes = 1000;
  bool has_folded = false;
  for (std::size_t most_nodes = room / 4; most_nodes >= kLeastNodes && cost() > room; most_nodes /= 4) {
    has_folded |= fold(most_nodes, gap);
    sort();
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
    if (nr_kept > 0 && frames_[path.begin + nr_kept - 1] == gap) --nr_kept;
    if (nr_kept >= self) continue;
    // Paths of several slices share their frames, so the shorter ones are new.
    const std::size_t begin = std::exchange(path.begin, frames_.size());
    frames_.resize(path.begin + nr_kept + 2);
    std::copy_n(&frames_[begin], nr_kept, &frames_[path.begin]);
    frames_[path.begin + nr_kept] = gap;
    frames_[path.begin + nr_kept + 1] = frames_[begin + self];
    path.size = nr_kept + 2;
    path.nr_after_self = 0;
    has_folded = true;
  }
  return has_folded;
}

std::uint64_t CallPaths::period_step() const {
  std::uint64_t step = 0;
  for (const Stored& path : paths_) step = std::gcd(step, magnitude(path.period));
  return std::max<std::uint64_t>(step, 1);
}

std::string CallPaths::encoded() const {
  const std::uint64_t step = period_step();
  std::string text;
  CalleeCodes callees;
  std::uint32_t depth = 0;
  for (const Stored& path : paths_) {
    const std::span<const std::uint32_t> frames = frames_of(path);
    append_digits(text, depth - path.nr_shared);
    append_digits(text, path.size - path.nr_shared);
    for (depth = path.nr_shared; depth < path.size; ++depth)
      callees.append(text, depth > 0 ? frames[depth - 1] : 0, frames[depth]);
    const std::uint64_t marks =
        4 * std::uint64_t{path.nr_after_self} + (path.count < 0 ? 2 : 0) + (path.period < 0 ? 1 : 0);
    append_digits(text, 2 * std::uint64_t{path.context} + (marks != 0 ? 1 : 0));
    if (marks != 0) append_digits(text, marks);
    if (has_slices_) append_digits(text, path.slice);
    append_digits(text, magnitude(path.count));
    append_digits(text, magnitude(path.period) / step);
  }
  return text;
}

}  // namespace PERFHIST_NAMESPACE::report
