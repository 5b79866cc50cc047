// Basic blocks, as text or as JSON.
#pragma once
#include "hists_output.hpp"

namespace cli {

/// `[file:line -> file:line]`, or without both lines `[name+40 -> name+60]`.
void append_block_range(std::string& out, const BlockHists& blocks, std::uint32_t index);

/// The members "start" and "end".
void write_block_range(Json& json, const BlockHists& blocks, std::uint32_t index);

/// perf's `--total-cycles` table, of the blocks that have `percent_limit` of the cycles.
void print_blocks(Output& out, const ph_evsel_info& event, const BlockHists& blocks, double percent_limit,
                  const TextStyle& style);

/// Adds the same to the event's object.
void write_blocks(Json& json, const BlockHists& blocks, double percent_limit);

}  // namespace cli
