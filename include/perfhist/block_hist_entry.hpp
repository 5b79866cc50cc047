// Cycles by basic block, as two layers of entry ops. It uses nothing that a host could not.
#pragma once
#include <cstdint>
#include <optional>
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
  double exact_average_cycles() const;

  /// Rounded down, as perf prints it.
  std::int64_t average_cycles() const;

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
Result<BlockHists> create_block_hists(Evsel& evsel, const ViewOptions& view = {});

}  // namespace PERFHIST_NAMESPACE

#ifndef PERFHIST_COMPILED
#include "perfhist/impl/block_hist_entry.ipp"
#endif
