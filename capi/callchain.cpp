#include "perfhist/callchain.hpp"

#include "hists.hpp"

using namespace perfhist;
using namespace perfhist::capi;

struct ph_callchain {
  Callchain callchain;
};

int ph_hists__create_callchain(const ph_hists* hists, uint32_t entry, const ph_callchain_opts* opts,
                               ph_callchain** callchain) {
  return guard([&] {
    ph_callchain*& out = cleared(callchain, "callchain");
    const ph_callchain_opts given = options(opts, "opts");
    const CallchainOptions shape{.mode = known_value(given.mode, CallchainMode::flat, "opts->mode"),
                                 .threshold = given.threshold,
                                 .limit = given.limit};
    out = new ph_callchain{take(create_callchain(required(hists, "hists").hists, entry, shape))};
  });
}

void ph_callchain__delete(ph_callchain* callchain) { delete callchain; }

uint32_t ph_callchain__nr_nodes(const ph_callchain* callchain) {
  return callchain != nullptr ? static_cast<std::uint32_t>(callchain->callchain.nodes().size()) : 0;
}

int ph_callchain__node(const ph_callchain* callchain, uint32_t index, ph_callchain_node* node) {
  return guard([&] {
    const std::span<const CallchainNode> nodes = required(callchain, "callchain").callchain.nodes();
    const CallchainNode& found = nodes[in_range(index, nodes.size(), "node")];
    output(node, "node",
           {.hit = found.hit.period,
            .children_hit = found.children_hit.period,
            .count = found.hit.count,
            .children_count = found.children_hit.count,
            .base = found.base,
            .parent = found.parent,
            .depth = found.depth,
            .nr_children = found.nr_children,
            .nr_frames = found.nr_frames});
  });
}

int ph_callchain__frame(const ph_callchain* callchain, uint32_t node, uint32_t index, ph_frame* frame) {
  return guard([&] {
    const Callchain& self = required(callchain, "callchain").callchain;
    in_range(index, self.nodes()[in_range(node, self.nodes().size(), "node")].nr_frames, "frame");
    output(frame, "frame", from_frame(self.frame(node, index)));
  });
}
