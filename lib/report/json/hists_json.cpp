#include "report/json/hists_json.hpp"

#include "report/base/numbers.hpp"
#include "report/json/profile_json.hpp"
#include "report/model/comparison.hpp"
#include "report/model/tree_allowance.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

void write_figures(Json& json, const ph_hist_value& value, std::int64_t base, std::uint32_t scale,
                   const HistsView& view) {
  write_amount(json, value.count, value.period, base, scale);
  json.key("period_sys").integer(unscaled(value.period_sys, scale));
  json.key("period_us").integer(unscaled(value.period_us, scale));
  json.key("period_guest_sys").integer(unscaled(value.period_guest_sys, scale));
  json.key("period_guest_us").integer(unscaled(value.period_guest_us, scale));
  if (value.faded_count != 0 || value.faded_period != 0) {
    json.key("faded").begin_object();
    write_amount(json, value.faded_count, value.faded_period, base, scale);
    json.end_object();
  }
  if ((view.fields().needs & PH_DIM_DISTRIBUTIONS) != 0) {
    json.key("min").integer(value.min);
    json.key("p50").integer(value.p50);
    json.key("p99").integer(value.p99);
    json.key("max").integer(value.max);
  }
  if (!view.children()) return;
  json.key("children").begin_object();
  write_amount(json, value.children_count, value.children_period, base, scale);
  json.end_object();
}

}  // namespace

// A flat list, so that no reader has to recurse as deep as the tree is.
void write_callchain(Json& json, const Callchain& callchain, std::uint32_t frame_key, std::uint32_t scale,
                     std::uint32_t baseline_scale) {
  json.begin_array();
  for (std::uint32_t index = 0, end = callchain.nr_nodes(); index < end; ++index) {
    const ph_callchain_node node = callchain.node(index);
    json.begin_object();
    if (node.parent == PH_NONE) {
      json.key("parent").null();
    } else {
      json.key("parent").integer(node.parent);
    }
    json.key("depth").integer(node.depth);
    write_amount(json, node.hit_count + node.children_hit_count, node.hit + node.children_hit, node.base,
                 scale);
    json.key("self_samples").integer(unscaled(node.hit_count, scale));
    json.key("self_period").integer(unscaled(node.hit, scale));
    if (node.baseline_base != 0) {
      json.key("baseline_period").integer(unscaled(node.baseline_total, baseline_scale));
      json.key("delta").real(change_of(node));
    }
    if ((node.flags & PH_NODE_CUT) != 0) json.key("cut").boolean(true);
    json.key("frames").begin_array();
    for (std::uint32_t frame = 0; frame < node.nr_frames; ++frame) {
      write_frame(json, callchain.frame(index, frame), frame_key, callchain.branch(index, frame));
    }
    json.end_array();
    json.end_object();
  }
  json.end_array();
}

void write_hists(Json& json, const Hists& hists, const HistsView& view) {
  const ph_hists_info& info = hists.info();
  const CallchainSettings& callchain = view.settings().callchain;
  json.key("samples").integer(unscaled(info.count, info.scale));
  json.key("period").integer(unscaled(info.period, info.scale));
  json.key("visible").begin_object();
  write_amount(json, info.visible_count, info.visible_period, info.base, info.scale);
  json.end_object();
  json.key("unresolved_period").integer(unscaled(info.unresolved_period, info.scale));
  if (view.callchains()) json.key("callchain_order").string(view.callee_order() ? "callee" : "caller");
  TreeAllowance allowance(callchain.opts());
  json.key("entries").begin_array();
  const std::vector<std::uint32_t> entries = view.shown_entries(hists);
  for (const std::uint32_t entry : entries) {
    const ph_hist_entry place = hists.entry(entry);
    json.begin_object();
    if (view.settings().fields.hierarchy) write_place(json, place, entries);
    write_keys(json, hists, entry, false);
    write_figures(json, hists.value(entry), info.base, info.scale, view);
    if (view.callchains() && place.nr_children == 0) {
      const Callchain tree = hists.callchain(entry, allowance.opts());
      allowance.spend_on(tree);
      write_callchain(json.key("callchain"), tree, callchain.key(), info.scale);
    }
    json.end_object();
  }
  json.end_array();
}

}  // namespace PERFHIST_NAMESPACE::report
