#include "write/page/path_text.hpp"

#include <absl/hash/hash.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace PERFHIST_NAMESPACE::write {
namespace {

/// A variable-length number in base 32, lowest digit first. Every digit but the last has 32 added.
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
    const std::size_t hash = absl::HashOf(std::uint64_t{caller} << 32 | callee);
    const std::uint32_t known = index_.find(
        hash, [&](std::uint32_t id) { return calls_[id].caller == caller && calls_[id].callee == callee; });
    if (known != kNone) return append_digits(text, calls_[known].code);
    append_digits(text, 0);
    append_digits(text, callee);
    index_.add(hash, [&] {
      calls_.push_back({caller, callee, ++nr_callees_[caller]});
      return static_cast<std::uint32_t>(calls_.size() - 1);
    });
  }

 private:
  struct Call {
    std::uint32_t caller, callee, code;
  };

  std::vector<Call> calls_;
  IdIndex<> index_;
  std::vector<std::uint32_t> nr_callees_;  // By function.
};

void append_cell(std::string& text, const CallPaths::Cell& cell, std::uint32_t slice_before,
                 std::uint64_t step) {
  const auto [count, period] = cell.weight;
  const bool is_one_step = count == 1 && period > 0 && magnitude(period) == step;
  append_digits(text, 2 * std::uint64_t{cell.slice - slice_before} + (is_one_step ? 0 : 1));
  if (is_one_step) return;
  append_digits(text, count < 0 || period < 0 ? 0 : magnitude(count) + 1);
  if (count < 0 || period < 0) {
    append_digits(text, (count < 0 ? 2U : 0U) + (period < 0 ? 1U : 0U));
    append_digits(text, magnitude(count));
  }
  append_digits(text, magnitude(period) / step);
}

std::uint64_t period_step(const CallPaths& paths) {
  std::uint64_t step = 0;
  for (std::size_t index = 0; index < paths.size() && step != 1; ++index) {
    paths.for_each_cell(index, [&](const CallPaths::Cell& cell) {
      if (magnitude(cell.weight.period) != step) step = std::gcd(step, magnitude(cell.weight.period));
    });
  }
  return std::max<std::uint64_t>(step, 1);
}

}  // namespace

PathText text_of(const CallPaths& paths) {
  const std::uint64_t step = period_step(paths);
  std::string text;
  text.reserve(paths.estimated_bytes());
  CalleeCodes callees(paths.nr_functions());
  std::uint32_t depth = 0;
  for (std::size_t index = 0; index < paths.size(); ++index) {
    const Path& path = paths.visit(index);
    const CallPaths::Details& details = paths.details(index);
    append_digits(text, depth - path.shared);
    append_digits(text, path.depth - path.shared);
    for (depth = path.shared; depth < path.depth; ++depth)
      callees.append(text, depth > 0 ? to_index(path.at(depth - 1)) : 0, to_index(path.at(depth)));
    append_digits(text, 2 * std::uint64_t{details.context} + (details.nr_after_self != 0 ? 1 : 0));
    if (details.nr_after_self != 0) append_digits(text, details.nr_after_self);
    append_digits(text, details.nr_cells);
    std::uint32_t slice = 0;
    paths.for_each_cell(index, [&](const CallPaths::Cell& cell) {
      append_cell(text, cell, std::exchange(slice, cell.slice), step);
    });
  }
  return {std::move(text), step};
}

}  // namespace PERFHIST_NAMESPACE::write
