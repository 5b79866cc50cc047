#include "evlist.hpp"
#include "snapshots.hpp"

using namespace perfhist;
using namespace perfhist::capi;

namespace {

const Block& block_at(const ph_block_hists* blocks, std::uint32_t index) {
  const std::vector<const Block*>& all = required(blocks, "blocks").blocks;
  return *all[in_range(index, all.size(), "block")];
}

}  // namespace

int ph_evsel__create_block_hists(ph_evsel* evsel, const ph_view_opts* view, ph_block_hists** blocks) {
  return guard(evsel, [&] {
    ph_block_hists*& out = cleared(blocks, "blocks");
    out = new ph_block_hists{take(create_block_hists(required(evsel, "evsel").evsel, to_view(view)))};
  });
}

void ph_block_hists__delete(ph_block_hists* blocks) { delete blocks; }

int ph_block_hists__info(const ph_block_hists* blocks, ph_block_hists_info* info) {
  return guard([&] {
    const BlockHists& self = required(blocks, "blocks");
    const Totals& totals = self.functions.hists.totals();
    output(info, "info",
           {.cycles = totals.base,
            .average_cycles = self.average_cycles,
            .nr_blocks = static_cast<std::uint32_t>(self.blocks.size()),
            .scale = static_cast<std::uint32_t>(totals.scale)});
  });
}

int ph_block_hists__block(const ph_block_hists* blocks, uint32_t index, ph_block* block) {
  return guard([&] {
    const Block& found = block_at(blocks, index);
    output(block, "block",
           {.count = found.count,
            .cycles = found.cycles,
            .average_cycles = found.average_cycles(),
            .flags = flag_if(found.has_start, PH_BLOCK_HAS_START),
            .exact_average_cycles = found.exact_average_cycles()});
  });
}

int ph_block_hists__range(const ph_block_hists* blocks, uint32_t index, ph_frame* start, ph_frame* end) {
  return guard([&] {
    const Block& found = block_at(blocks, index);
    if (start != nullptr) output(start, "start", from_frame(found.start));
    if (end != nullptr) output(end, "end", from_frame(found.end));
  });
}
