// Basic blocks as text.
#pragma once
#include "perfhist/block_hist_entry.hpp"
#include "write/base/output.hpp"
#include "write/model/report_settings.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Appends `[file:line -> file:line]`, or `[name+40 -> name+60]` if either end has no source line.
void append_block_range(std::string& out, const Block& block);

/// Prints perf's `--total-cycles` table, of the blocks that reach the percent limit.
void print_blocks(Output& out, const Evsel& event, const BlockHists& blocks, const ReportSettings& settings);

}  // namespace PERFHIST_NAMESPACE::write
