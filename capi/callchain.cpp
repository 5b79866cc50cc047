#include "snapshots.hpp"

using namespace perfhist;
using namespace perfhist::capi;

namespace {

CallchainOptions to_callchain_options(const ph_callchain_opts* opts) {
  const ph_callchain_opts given = options(opts, "opts");
  known_bits(given.reserved, 0, "opts->reserved");
  return {known_value(given.mode, CallchainMode::flat, "opts->mode"), given.min_percent, given.limit,
          given.max_depth};
}

const Callchain& with_frame(const ph_callchain* callchain, std::uint32_t node, std::uint32_t index) {
  const Callchain& self = required(callchain, "callchain");
  in_range(index, self.nodes()[in_range(node, self.nodes().size(), "node")].nr_frames, "frame");
  return self;
}

}  // namespace

int ph_hists__create_callchain(const ph_hists* hists, uint32_t entry, const ph_callchain_opts* opts,
                               ph_callchain** callchain) {
  return guard([&] {
    ph_callchain*& out = cleared(callchain, "callchain");
    out = new ph_callchain{
        take(create_callchain(required(hists, "hists").hists, entry, to_callchain_options(opts)))};
  });
}

int ph_diff__create_callchain(const ph_diff* diff, uint32_t entry, uint32_t side,
                              const ph_callchain_opts* opts, ph_callchain** callchain) {
  return guard([&] {
    ph_callchain*& out = cleared(callchain, "callchain");
    out = new ph_callchain{
        take(create_callchain(required(diff, "diff"), entry, side, to_callchain_options(opts)))};
  });
}

void ph_callchain__delete(ph_callchain* callchain) { delete callchain; }

uint32_t ph_callchain__nr_nodes(const ph_callchain* callchain) {
  return callchain != nullptr ? static_cast<std::uint32_t>(callchain->nodes().size()) : 0;
}

int ph_callchain__node(const ph_callchain* callchain, uint32_t index, ph_callchain_node* node) {
  return guard([&] {
    const std::span<const CallchainNode> nodes = required(callchain, "callchain").nodes();
    const CallchainNode& found = nodes[in_range(index, nodes.size(), "node")];
    output(node, "node",
           {.hit = found.hit.period,
            .children_hit = found.children_hit.period,
            .hit_count = found.hit.count,
            .children_hit_count = found.children_hit.count,
            .base = found.base,
            .parent = found.parent,
            .depth = found.depth,
            .nr_children = found.nr_children,
            .nr_frames = found.nr_frames,
            .baseline_total = found.baseline_total,
            .baseline_base = found.baseline_base,
            .flags = flag_if(found.is_cut, PH_NODE_CUT)});
  });
}

int ph_callchain__frame(const ph_callchain* callchain, uint32_t node, uint32_t index, ph_frame* frame) {
  return guard(
      [&] { output(frame, "frame", from_frame(with_frame(callchain, node, index).frame(node, index))); });
}

int ph_callchain__branch(const ph_callchain* callchain, uint32_t node, uint32_t index,
                         ph_branch_stats* stats) {
  return guard(
      [&] { output(stats, "stats", from_stats(with_frame(callchain, node, index).branch(node, index))); });
}
