// Cycles by basic block, as two layers of entry ops. It uses nothing that a host could not.
#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "perfhist/evlist.hpp"
#include "perfhist/hist_entry_ops.hpp"

namespace PERFHIST_NAMESPACE {

/// The inner extension: all runs that ended on one branch. Its texts live as long as its hists.
struct Block {
  Frame start = {};  ///< The lowest known. With none, the function's, with no line.
  Frame end = {};
  bool has_start = false;
  std::int64_t count = 0;
  std::int64_t cycles = 0;
  double exact_count = 0;  ///< These two are the same without the rounding of decay.
  double exact_cycles = 0;
  std::vector<std::uint64_t> starts = {};  ///< Every known start, ascending, as `offset_of` gives it.

  /// To six decimals, so that decay leaves a whole average whole.
  double exact_average_cycles() const {
    return exact_count != 0 ? std::round(exact_cycles / exact_count * 1e6) / 1e6 : 0;
  }

  /// Rounded down, as perf prints it.
  std::int64_t average_cycles() const {
    const bool is_rounded = exact_count != 0 && (exact_count != static_cast<double>(count) ||
                                                 exact_cycles != static_cast<double>(cycles));
    if (is_rounded) return static_cast<std::int64_t>(std::clamp(exact_average_cycles(), -0x1p62, 0x1p62));
    return count != 0 ? cycles / count : 0;
  }

  /// A frame's offset in its function or, with no function, in its object.
  static std::uint64_t offset_of(const Frame& frame) {
    return frame.function.empty() ? frame.address : frame.symbol_offset;
  }
};

/// The outer extension: a function's blocks, as a hists of their own.
struct BlockHistEntry {
  std::optional<ExtendedHists<Block>> blocks = {};
};

/// The basic blocks of one event. A snapshot.
struct BlockHists {
  ExtendedHists<BlockHistEntry> functions;  ///< By `dso,symbol`, with cycles as the period.
  std::vector<const Block*> blocks = {};    ///< Of all functions, most cycles first.
  std::int64_t average_cycles = 0;          ///< The sum of the blocks' averages.
  Hists samples;  ///< Where the samples themselves fell, by `dso,symbol` and by name.

  const Block& operator[](std::uint32_t index) const { return *blocks[index]; }
  detail::IndexIterator<BlockHists, const Block&> begin() const { return {*this, 0}; }
  detail::IndexIterator<BlockHists, const Block&> end() const {
    return {*this, static_cast<std::uint32_t>(blocks.size())};
  }
};

/// The view's table and frame key are ignored. This resolves symbols and lines, which is a write.
PERFHIST_FUNCTION Result<BlockHists> create_block_hists(Evsel& evsel, const ViewOptions& view = {});

#ifdef PERFHIST_WITH_BODIES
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
#endif

}  // namespace PERFHIST_NAMESPACE
