#include "options.hpp"
#include "perfhist/block_diff.hpp"
#include "perfhist/stream_diff.hpp"
#include "snapshots.hpp"

using namespace perfhist;
using namespace perfhist::capi;

namespace {

template <typename Side, typename Handle>
std::vector<const Side*> to_sides(const Handle* const* sides, std::uint32_t nr_sides) {
  required(sides, "sides");
  std::vector<const Side*> converted(nr_sides);
  for (std::uint32_t side = 0; side < nr_sides; ++side)
    converted[side] = &required(sides[side], "one of sides");
  return converted;
}

}  // namespace

int ph_hists__create_diff(const ph_hists* const* sides, uint32_t nr_sides, const ph_diff_opts* opts,
                          ph_diff** diff) {
  return guard([&] {
    ph_diff*& out = cleared(diff, "diff");
    std::vector<const Hists*> hists;
    for (const ph_hists* side : to_sides<ph_hists>(sides, nr_sides)) hists.push_back(&side->hists);
    out = new ph_diff{take(create_diff(hists, to_diff_options(opts)))};
  });
}

int ph_block_hists__create_diff(const ph_block_hists* const* sides, uint32_t nr_sides, ph_diff** diff) {
  return guard([&] {
    ph_diff*& out = cleared(diff, "diff");
    out = new ph_diff{take(create_diff(to_sides<BlockHists>(sides, nr_sides)))};
  });
}

int ph_evsel_streams__create_diff(const ph_evsel_streams* const* sides, uint32_t nr_sides, ph_diff** diff) {
  return guard([&] {
    ph_diff*& out = cleared(diff, "diff");
    out = new ph_diff{take(create_diff(to_sides<EvselStreams>(sides, nr_sides)))};
  });
}

void ph_diff__delete(ph_diff* diff) { delete diff; }

int ph_diff__info(const ph_diff* diff, ph_diff_info* info) {
  return guard([&] {
    const Diff& self = required(diff, "diff");
    output(info, "info", {.nr_entries = self.size(), .nr_sides = self.nr_sides()});
  });
}

int ph_diff__side(const ph_diff* diff, uint32_t side, ph_diff_side* unpaired) {
  return guard([&] {
    const Diff& self = required(diff, "diff");
    const Unpaired& found = self.unpaired(in_range(side, self.nr_sides(), "side"));
    output(unpaired, "unpaired", {.only_in_baseline = found.only_in_baseline, .only_here = found.only_here});
  });
}

int ph_diff__entry(const ph_diff* diff, uint32_t index, ph_hist_entry* entry) {
  return guard([&] {
    const Diff& self = required(diff, "diff");
    output(entry, "entry", from_place(self.place(in_range(index, self.size(), "entry"))));
  });
}

int ph_diff__value(const ph_diff* diff, uint32_t entry, uint32_t side, ph_diff_value* value) {
  return guard([&] {
    const Diff& self = required(diff, "diff");
    const DiffValue& found =
        self.value(in_range(entry, self.size(), "entry"), in_range(side, self.nr_sides(), "side"));
    output(value, "value",
           {.period = found.period,
            .share = found.share,
            .result = found.result.value_or(0),
            .index = found.index,
            .flags = flag_if(found.result.has_value(), PH_DIFF_VALUE_HAS_RESULT),
            .exact_result = found.exact_result.value_or(0)});
  });
}
