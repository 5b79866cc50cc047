#pragma once
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "perfhist/block_diff.hpp"
#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/snapshot/join.hpp"
#include "perfhist/detail/view/keys/frame_key.hpp"

namespace PERFHIST_NAMESPACE {

namespace detail {

/// The self period of each function's samples.
class SampledFunctions {
 public:
  explicit SampledFunctions(const Hists& hists) {
    for (std::uint32_t index = 0; index < hists.size(); ++index) {
      const HistKey symbol = hists.key(index, 1);
      periods_[{hists.key(index, 0).text, symbol.unknown ? "" : symbol.text}] +=
          hists.entry(index).self.period;
    }
  }

  std::int64_t period_of(const Block& block) const {
    const auto found = periods_.find({block.end.dso, block.end.function});
    return found != periods_.end() ? found->second : 0;
  }

 private:
  std::map<std::pair<std::string_view, std::string_view>, std::int64_t> periods_;
};

inline bool may_share_a_start(const Block& a, const Block& b) {
  return !a.has_start || !b.has_start ||
         std::any_of(a.starts.begin(), a.starts.end(), [&](std::uint64_t start) {
           return std::binary_search(b.starts.begin(), b.starts.end(), start);
         });
}

}  // namespace detail

PERFHIST_FUNCTION Result<Diff> create_diff(std::span<const BlockHists* const> sides) {
  using namespace detail;
  PERFHIST_TRY(Join::check_sides(sides.size()));
  const auto first_block = [&](const std::vector<DiffValue>& values) -> const Block& {
    std::size_t side = 0;
    while (!values[side].is_present()) ++side;
    return *sides[side]->blocks[values[side].index];
  };

  Join join(sides.size());
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (std::uint32_t index = 0; index < sides[side]->blocks.size(); ++index) {
      const Block& block = *sides[side]->blocks[index];
      join.add(
          join.root(),
          PairingKey().add(block.end.dso).add(block.end.function).add(Block::offset_of(block.end)).bytes(),
          side, {index}, sides[side]->functions.hists.totals().share(block.cycles),
          [&](const Join::Node& node) { return may_share_a_start(block, first_block(node.values)); });
    }
  }
  for (std::size_t side = 0; side < sides.size(); ++side) {
    const SampledFunctions sampled(sides[side]->samples);
    for (Join::Node& node : join.nodes()) {
      DiffValue& value = node.values[side];
      value.period = sampled.period_of(first_block(node.values));
      value.share = sides[side]->samples.totals().share(value.period);
      if (side == 0 || !value.is_present() || !node.values[0].is_present()) continue;
      const Block &before = first_block(node.values), &after = *sides[side]->blocks[value.index];
      value.result = static_cast<double>(after.average_cycles() - before.average_cycles());
      value.exact_result = after.exact_average_cycles() - before.exact_average_cycles();
    }
  }
  const auto rank = [&](const std::vector<DiffValue>& values) {
    double change = -1;
    for (const DiffValue& value : values)
      change = std::max(change, value.exact_result ? std::abs(*value.exact_result) : -1);
    const Block& block = first_block(values);
    return std::tuple(~magnitude(values[0].period), ~magnitude(values.back().period), block.end.dso,
                      block.end.function, -change);
  };
  return Access::make<Diff>(join.list(rank, [](const auto&) { return true; }));
}

}  // namespace PERFHIST_NAMESPACE
