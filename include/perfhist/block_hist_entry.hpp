#pragma once
// Cycles by basic block, as two layers of entry ops. It uses nothing that a host could not.
#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "perfhist/evlist.hpp"
#include "perfhist/hist_entry_ops.hpp"

namespace PERFHIST_NAMESPACE {

/// The inner extension: all runs that ended on one branch. Its texts live as long as its hists.
struct Block {
  Frame start;  ///< The lowest known. With none, the function's, with no line.
  Frame end;
  bool has_start = false;
  std::int64_t count = 0;
  std::int64_t cycles = 0;

  /// Rounded down.
  std::int64_t average_cycles() const { return count != 0 ? cycles / count : 0; }
};

namespace detail {

/// A function's runs, until its blocks are made from them.
struct PendingRuns {
  std::unique_ptr<Evlist> evlist;
  std::uint64_t function_start = 0;
};

}  // namespace detail

/// The outer extension: a function's blocks, as a hists of their own.
struct BlockHistEntry {
  std::optional<ExtendedHists<Block>> blocks;
  detail::PendingRuns internal;  ///< Not for hosts.
};

namespace detail {

/// Passes each run on to the function's own evlist, with offsets into the function as its addresses.
struct FunctionOps {
  using Extension = BlockHistEntry;

  static Status add_row(BlockHistEntry& function, const Row& row) {
    if (!function.internal.evlist) {
      function.internal.evlist = std::make_unique<Evlist>();
      function.internal.evlist->add_evsel("cycles");
    }
    std::vector<Frame> frames(row.frames.begin(), row.frames.end());
    for (Frame& frame : frames) {
      if (frame.function.empty()) continue;
      function.internal.function_start = frame.address - frame.symbol_offset;
      frame.address = frame.symbol_offset;
    }
    return function.internal.evlist->evsel(0).add({.weight = row.weight, .frames = frames});
  }
};

struct BlockOps {
  using Extension = Block;

  Status add_row(Block& block, const Row& row) const {
    block.end = placed(row.frames[0]);
    block.count += row.weight.count;
    block.cycles += row.weight.period;
    if (row.frames.size() > 1 && (!block.has_start || placed(row.frames[1]).address < block.start.address)) {
      block.start = placed(row.frames[1]);
      block.has_start = true;
    } else if (!block.has_start) {
      block.start = {.function = block.end.function, .dso = block.end.dso, .mode = block.end.mode};
      block.start.address = block.end.address - block.end.symbol_offset;
    }
    return {};
  }

  Frame placed(Frame frame) const {
    if (!frame.function.empty()) frame.address += function_start;
    return frame;
  }

  std::uint64_t function_start;
};

}  // namespace detail

/// The basic blocks of one event. A snapshot.
struct BlockHists {
  ExtendedHists<BlockHistEntry> functions;  ///< By `dso,symbol`, with cycles as the period.
  std::vector<const Block*> blocks;         ///< Of all functions, most cycles first.
  std::int64_t average_cycles = 0;          ///< The sum of the blocks' averages.
  Hists samples;  ///< Where the samples themselves fell, by `dso,symbol` and by name.
};

/// The view's table and frame key are ignored. This resolves symbols and lines, which is a write.
inline Result<BlockHists> create_block_hists(Evsel& evsel, const ViewOptions& view = {}) {
  HistsOptions options{.sort = "dso,symbol", .view = view};
  options.view.table = Table::samples;
  options.view.by_name = true;
  Result<Hists> samples = create_hists(evsel, options);
  if (!samples.ok()) return samples.status();
  options.view.table = Table::blocks;
  options.view.frame_key = FrameKey::address;
  options.view.by_name = view.by_name;
  Result<ExtendedHists<BlockHistEntry>> functions = create_hists(evsel, options, detail::FunctionOps{});
  if (!functions.ok()) return functions.status();

  BlockHists result{.functions = *std::move(functions), .samples = *std::move(samples)};
  for (BlockHistEntry& function : result.functions.extensions) {
    Result<ExtendedHists<Block>> inner = create_hists(function.internal.evlist->evsel(0), {.sort = "symoff"},
                                                      detail::BlockOps{function.internal.function_start});
    if (!inner.ok()) return inner.status();
    function.internal.evlist.reset();
    for (const Block& block : function.blocks.emplace(*std::move(inner)).extensions) {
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
