// Basic blocks as JSON.
#pragma once
#include "report/base/handles.hpp"
#include "report/base/json.hpp"

namespace PERFHIST_NAMESPACE::report {

/// Writes the members "start" and "end" of a block.
void write_block_range(Json& json, const BlockHists& blocks, std::uint32_t index);

/// Adds the blocks that have at least `percent_limit` of the cycles to the event's object.
void write_blocks(Json& json, const BlockHists& blocks, double percent_limit);

}  // namespace PERFHIST_NAMESPACE::report
