#include "hists_output.hpp"
#include "profile_json.hpp"

namespace cli {
namespace {

// A flat list, so that no reader has to recurse as deep as the tree is.
void write_callchain(Json& json, const Callchain& callchain, std::uint32_t frame_key) {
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
    write_amount(json, node.count + node.children_count, node.hit + node.children_hit, node.base);
    json.key("self_samples").integer(node.count);
    json.key("self_period").integer(node.hit);
    json.key("frames").begin_array();
    for (std::uint32_t frame = 0; frame < node.nr_frames; ++frame) {
      write_frame(json, callchain.frame(index, frame), frame_key);
    }
    json.end_array();
    json.end_object();
  }
  json.end_array();
}

void write_figures(Json& json, const ph_hist_value& value, std::int64_t base, bool children) {
  write_amount(json, value.count, value.period, base);
  json.key("period_sys").integer(value.period_sys);
  json.key("period_us").integer(value.period_us);
  json.key("period_guest_sys").integer(value.period_guest_sys);
  json.key("period_guest_us").integer(value.period_guest_us);
  if (!children) return;
  json.key("children").begin_object();
  write_amount(json, value.children_count, value.children_period, base);
  json.end_object();
}

}  // namespace

void write_hists(Json& json, const Hists& hists, const HistsView& view) {
  const ph_hists_info& info = hists.info();
  const CallchainFlags& callchain = view.flags().callchain;
  std::vector<ph_sort_key> keys(info.nr_keys);
  for (std::uint32_t key = 0; key < info.nr_keys; ++key) keys[key] = hists.sort_key(key);

  json.key("samples").integer(info.count);
  json.key("period").integer(info.period);
  if (view.callchains()) json.key("callchain_order").string(view.callee_order() ? "callee" : "caller");
  json.key("entries").begin_array();
  for (const std::uint32_t entry : view.shown_entries(hists)) {
    json.begin_object();
    json.key("keys").begin_object();
    for (std::uint32_t key = 0; key < info.nr_keys; ++key) {
      write_key(json.key(keys[key].name), keys[key].type, hists.key(entry, key));
    }
    json.end_object();
    write_figures(json, hists.value(entry), info.base, view.children());
    if (view.callchains()) {
      write_callchain(json.key("callchain"), hists.callchain(entry, callchain.opts()), callchain.frame_key);
    }
    json.end_object();
  }
  json.end_array();
}

}  // namespace cli
