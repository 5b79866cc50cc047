#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <tuple>
#include <utility>

#include "perfhist/block_hist_entry.hpp"
#include "perfhist/detail/base/compiled.hpp"

namespace PERFHIST_NAMESPACE {

PERFHIST_FUNCTION double Block::exact_average_cycles() const {
  return exact_count != 0 ? std::round(exact_cycles / exact_count * 1e6) / 1e6 : 0;
}

PERFHIST_FUNCTION std::int64_t Block::average_cycles() const {
  const bool is_rounded = exact_count != 0 && (exact_count != static_cast<double>(count) ||
                                               exact_cycles != static_cast<double>(cycles));
  if (is_rounded) return static_cast<std::int64_t>(std::clamp(exact_average_cycles(), -0x1p62, 0x1p62));
  return count != 0 ? cycles / count : 0;
}

namespace detail {

/// A row's frames are the branch that ends the block and, if it is known, the block's start.
struct BlockOps {
  using Extension = Block;

  static Status add_row(Block& block, const Row& row) {
    block.end = row.frames[0];
    block.count += row.weight.count;
    block.cycles += row.weight.period;
    block.exact_count += row.exact_count;
    block.exact_cycles += row.exact_period;
    if (row.frames.size() > 1) {
      add_start(block, row.frames[1]);
    } else if (!block.has_start) {
      block.start = {.function = block.end.function, .dso = block.end.dso, .mode = block.end.mode};
      block.start.address = block.end.address - block.end.symbol_offset;
    }
    return {};
  }

  static void add_start(Block& block, const Frame& start) {
    const auto place = std::lower_bound(block.starts.begin(), block.starts.end(), Block::offset_of(start));
    if (place != block.starts.end() && *place == Block::offset_of(start)) return;
    if (place == block.starts.begin()) block.start = start;
    block.starts.insert(place, Block::offset_of(start));
    block.has_start = true;
  }
};

struct FunctionOps {
  using Extension = BlockHistEntry;

  static Nesting<BlockOps> nesting() { return {.sort = "symoff"}; }

  static Status add_inner(BlockHistEntry& function, ExtendedHists<Block> blocks) {
    function.blocks = std::move(blocks);
    return {};
  }
};

}  // namespace detail

PERFHIST_FUNCTION Result<BlockHists> create_block_hists(Evsel& evsel, const ViewOptions& view) {
  HistsOptions options{.sort = "dso,symbol", .view = view};
  options.view.table = Table::samples;
  options.view.by_name = true;
  options.view.exact_names = view.exact_names || !view.by_name;
  Result<Hists> samples = create_hists(evsel, options);
  if (!samples.ok()) return samples.status();

  options.view.table = Table::blocks;
  options.view.frame_key = FrameKey::address;
  options.view.by_name = view.by_name;
  Result<ExtendedHists<BlockHistEntry>> functions = create_hists(evsel, options, detail::FunctionOps{});
  if (!functions.ok()) return functions.status();

  BlockHists result{.functions = *std::move(functions), .samples = *std::move(samples)};
  for (const BlockHistEntry& function : result.functions.extensions) {
    for (const Block& block : function.blocks->extensions) {
      result.blocks.push_back(&block);
      result.average_cycles += block.average_cycles();
    }
  }
  const auto rank = [](const Block* b) {
    return std::tuple(~magnitude(b->cycles), b->end.dso, b->end.function, b->end.address);
  };
  std::sort(result.blocks.begin(), result.blocks.end(),
            [&](const Block* a, const Block* b) { return rank(a) < rank(b); });
  return result;
}

}  // namespace PERFHIST_NAMESPACE
