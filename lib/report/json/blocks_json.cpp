#include "report/json/blocks_json.hpp"

#include "report/json/profile_json.hpp"
#include "report/model/blocks.hpp"

namespace PERFHIST_NAMESPACE::report {

void write_block_range(Json& json, const BlockHists& blocks, std::uint32_t index) {
  const auto [start, end] = blocks.range(index);
  (blocks.block(index).flags & PH_BLOCK_HAS_START) != 0 ? write_frame(json.key("start"), start, PH_BY_ADDRESS)
                                                        : json.key("start").null();
  write_frame(json.key("end"), end, PH_BY_ADDRESS);
}

void write_blocks(Json& json, const BlockHists& blocks, double percent_limit) {
  const ph_block_hists_info info = blocks.info();
  json.key("cycles").integer(unscaled(info.cycles, info.scale));
  json.key("blocks").begin_array();
  for (const std::uint32_t index : shown_blocks(blocks, percent_limit)) {
    const ph_block block = blocks.block(index);
    json.begin_object();
    write_block_range(json, blocks, index);
    json.key("count").integer(unscaled(block.count, info.scale));
    json.key("cycles").integer(unscaled(block.cycles, info.scale));
    json.key("percent").real(percent_of(block.cycles, info.cycles));
    json.key("average_cycles").integer(block.average_cycles);
    json.key("exact_average_cycles").real(block.exact_average_cycles);
    json.key("average_percent").real(percent_of(block.average_cycles, info.average_cycles));
    json.end_object();
  }
  json.end_array();
}

}  // namespace PERFHIST_NAMESPACE::report
