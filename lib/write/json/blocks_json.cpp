#include "write/json/blocks_json.hpp"

#include "write/json/profile_json.hpp"

namespace PERFHIST_NAMESPACE::write {

void write_block_range(Json& json, const Block& block) {
  block.has_start ? write_frame(json.key("start"), block.start, FrameKey::address) : json.key("start").null();
  write_frame(json.key("end"), block.end, FrameKey::address);
}

void write_blocks(Json& json, const BlockHists& blocks, double percent_limit) {
  const Totals& totals = totals_of(blocks);
  json.key("cycles").integer(unscaled(totals.base, totals.scale));
  json.key("blocks").begin_array();
  for (const std::uint32_t index : shown_blocks(blocks, percent_limit)) {
    const Block& block = blocks[index];
    json.begin_object();
    write_block_range(json, block);
    json.key("count").integer(unscaled(block.count, totals.scale));
    json.key("cycles").integer(unscaled(block.cycles, totals.scale));
    json.key("percent").real(percent_of(block.cycles, totals.base));
    json.key("average_cycles").integer(block.average_cycles());
    json.key("exact_average_cycles").real(block.exact_average_cycles());
    json.key("average_percent").real(percent_of(block.average_cycles(), blocks.average_cycles));
    json.end_object();
  }
  json.end_array();
}

}  // namespace PERFHIST_NAMESPACE::write
