#pragma once
#include <vector>

#include "perfhist/block_hist_entry.hpp"
#include "write/base/analysis.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Its base is the cycles of all blocks.
inline const Totals& totals_of(const BlockHists& blocks) { return blocks.functions.hists.totals(); }

/// The indexes of the blocks that have at least `percent_limit` of the cycles.
inline std::vector<std::uint32_t> shown_blocks(const BlockHists& blocks, double percent_limit) {
  std::vector<std::uint32_t> shown;
  for (std::uint32_t index = 0; index < blocks.blocks.size(); ++index) {
    if (percent_of(blocks[index].cycles, totals_of(blocks).base) >= percent_limit) shown.push_back(index);
  }
  return shown;
}

}  // namespace PERFHIST_NAMESPACE::write
