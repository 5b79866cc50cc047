// Basic blocks as text.
#pragma once
#include "report/text/hists_text.hpp"

namespace PERFHIST_NAMESPACE::report {

/// Appends `[file:line -> file:line]`, or `[name+40 -> name+60]` if either end has no source line.
void append_block_range(std::string& out, const BlockHists& blocks, std::uint32_t index);

/// Prints perf's `--total-cycles` table, of the blocks that have at least `percent_limit` of the cycles.
void print_blocks(Output& out, const ph_evsel_info& event, const BlockHists& blocks, double percent_limit,
                  const TextStyle& style);

}  // namespace PERFHIST_NAMESPACE::report
