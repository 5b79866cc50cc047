// Basic blocks as JSON.
#pragma once
#include "write/base/analysis.hpp"
#include "write/base/json.hpp"
#include "write/model/blocks.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Writes the members "start" and "end" of a block.
void write_block_range(Json& json, const Block& block);

/// Adds the blocks that have at least `percent_limit` of the cycles to the event's object.
void write_blocks(Json& json, const BlockHists& blocks, double percent_limit);

}  // namespace PERFHIST_NAMESPACE::write
