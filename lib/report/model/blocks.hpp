#pragma once
#include <cstdint>
#include <vector>

#include "report/base/handles.hpp"
#include "report/base/numbers.hpp"

namespace PERFHIST_NAMESPACE::report {

/// The indexes of the blocks that have at least `percent_limit` of the cycles.
inline std::vector<std::uint32_t> shown_blocks(const BlockHists& blocks, double percent_limit) {
  std::vector<std::uint32_t> shown;
  const ph_block_hists_info info = blocks.info();
  for (std::uint32_t index = 0; index < info.nr_blocks; ++index) {
    if (percent_of(blocks.block(index).cycles, info.cycles) >= percent_limit) shown.push_back(index);
  }
  return shown;
}

}  // namespace PERFHIST_NAMESPACE::report
