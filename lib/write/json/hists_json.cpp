#include "write/json/hists_json.hpp"

#include "write/base/number_text.hpp"
#include "write/json/profile_json.hpp"
#include "write/model/comparison.hpp"
#include "write/model/tree_allowance.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

void write_figures(Json& json, const Hists& hists, std::uint32_t entry, const HistsView& view) {
  const HistEntry value = hists.entry(entry);
  const std::int64_t base = hists.totals().base, scale = hists.totals().scale;
  write_amount(json, value.self, base, scale);
  json.key("period_sys").integer(unscaled(value.period_sys, scale));
  json.key("period_us").integer(unscaled(value.period_us, scale));
  json.key("period_guest_sys").integer(unscaled(value.period_guest_sys, scale));
  json.key("period_guest_us").integer(unscaled(value.period_guest_us, scale));
  if (const Weight faded = hists.faded(entry); faded != Weight()) {
    json.key("faded").begin_object();
    write_amount(json, faded, base, scale);
    json.end_object();
  }
  if ((view.fields().needs & dimension::distributions) != 0) {
    const Distribution& periods = hists.distribution(entry);
    json.key("min").integer(periods.min());
    json.key("p50").integer(periods.percentile(50));
    json.key("p99").integer(periods.percentile(99));
    json.key("max").integer(periods.max());
  }
  if (!view.children()) return;
  json.key("children").begin_object();
  write_amount(json, value.children, base, scale);
  json.end_object();
}

}  // namespace

// A flat list, so that no reader has to recurse as deep as the tree is.
void write_callchain(Json& json, const Callchain& callchain, FrameKey frame_key, Scale scale,
                     Scale baseline_scale) {
  json.begin_array();
  for (const Callchain::Item& node : callchain) {
    json.begin_object();
    if (node.parent == kNone) {
      json.key("parent").null();
    } else {
      json.key("parent").integer(node.parent);
    }
    json.key("depth").integer(node.depth);
    write_amount(json, {node.total().count, node.total().period * scale.factor}, node.base * scale.factor,
                 scale.divisor);
    json.key("self_samples").integer(unscaled(node.hit.count, scale.divisor));
    json.key("self_period").integer(unscaled(node.hit.period * scale.factor, scale.divisor));
    if (node.baseline_base != 0) {
      json.key("baseline_period")
          .integer(unscaled(node.baseline_total * baseline_scale.factor, baseline_scale.divisor));
      json.key("delta").real(change_of(node));
    }
    if (node.is_cut) json.key("cut").boolean(true);
    json.key("frames").begin_array();
    for (std::uint32_t frame = 0; frame < node.nr_frames; ++frame) {
      write_frame(json, node.frame(frame), frame_key, callchain.branch(node.index, frame));
    }
    json.end_array();
    json.end_object();
  }
  json.end_array();
}

void write_hists(Json& json, const Hists& hists, const HistsView& view) {
  const Totals& totals = hists.totals();
  const CallGraph& callchain = view.settings().callchain;
  json.key("samples").integer(unscaled(totals.all.count, totals.scale));
  json.key("period").integer(unscaled(totals.all.period, totals.scale));
  json.key("visible").begin_object();
  write_amount(json, totals.visible, totals.base, totals.scale);
  json.end_object();
  json.key("unresolved_period").integer(unscaled(totals.unresolved.period, totals.scale));
  if (view.callchains())
    json.key("callchain_order").string(view.chain_order() == ChainOrder::callee ? "callee" : "caller");
  TreeAllowance allowance(callchain.options());
  json.key("entries").begin_array();
  const std::vector<std::uint32_t> entries = view.shown_entries(hists);
  for (const std::uint32_t entry : entries) {
    const HistPlace place = hists.place(entry);
    json.begin_object();
    if (view.settings().hierarchy) write_place(json, place, entries);
    write_keys(json, hists, entry, false);
    write_figures(json, hists, entry, view);
    if (view.callchains() && place.nr_children == 0) {
      const Callchain tree = must(create_callchain(hists, entry, allowance.options()));
      allowance.spend_on(tree);
      write_callchain(json.key("callchain"), tree, callchain.key, {totals.scale});
    }
    json.end_object();
  }
  json.end_array();
}

}  // namespace PERFHIST_NAMESPACE::write
