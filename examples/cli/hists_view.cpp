#include "hists_view.hpp"

#include <cmath>

#include "numbers.hpp"

namespace cli {

Flags HistsFlags::flags() {
  const Flags own = {
      switch_flag("--children", "Count a sample for its callers too (the default)", children),
      switch_flag("--no-children", "Count a sample only where it was taken", children, false),
      {"--percent-limit", "PERCENT", "Hide entries and callchains under this share",
       [this](const std::string& value) { callchain.threshold = percent_limit = parse_percent(value); }},
      {"--time-quantum", "DURATION", "The bucket of the time key (100ms)",
       [this](const std::string& value) { time_quantum = parse_duration(value); }},
  };
  return join({fields.flags(), callchain.flags(), own, view.flags()});
}

HistsView::HistsView(const HistsFlags& flags, bool has_callchains)
    : flags_(flags),
      children_(has_callchains && flags.children.value_or(!flags.fields.hierarchy)),
      callchains_(has_callchains && flags.callchain.mode != CallchainFlags::Mode::kNone),
      fields_(select_fields(flags.fields, children_, flags.view)) {}

Needs HistsView::needs(const HistsFlags& flags) {
  const HistsView view(flags, true);
  Needs needs{view.fields_.needs | flags.view.needs(), flags.time_quantum};
  if (view.children_ || view.callchains_) needs.dimensions |= PH_DIM_CALLCHAIN;
  reject_before_reading(needs, [&](Evlist& evlist) { view.create_hists(evlist.add_evsel()); });
  return needs;
}

bool HistsView::callee_order() const {
  using Order = CallchainFlags::Order;
  const Order by_default = flags_.children.value_or(true) ? Order::kCaller : Order::kCallee;
  return !flags_.callchain.inverted && flags_.callchain.order.value_or(by_default) == Order::kCallee;
}

Hists HistsView::create_hists(ph_evsel* evsel) const {
  const ph_view_opts view = flags_.view.opts(flags_.callchain.frame_key);
  ph_hists_opts opts{.sz = sizeof opts, .sort = fields_.sort.c_str(), .view = &view};
  if (!fields_.order.empty()) opts.order = fields_.order.c_str();
  if (children_) opts.flags |= PH_HISTS_CHILDREN;
  if (callchains_) opts.flags |= PH_HISTS_CALLCHAINS;
  if (flags_.fields.hierarchy) opts.flags |= PH_HISTS_HIERARCHY;
  if (callee_order()) opts.flags |= PH_HISTS_CALLEE;
  return {evsel, opts};
}

std::vector<std::uint32_t> HistsView::shown_entries(const Hists& hists) const {
  const double limit = flags_.percent_limit;
  std::vector<std::uint32_t> entries;
  for (std::uint32_t entry = 0; entry < hists.info().nr_entries; ++entry) {
    if (limit == 0 || std::abs(percent_of(hists.value(entry).children_period, hists.info().base)) >= limit) {
      entries.push_back(entry);
    } else {
      entry += hists.entry(entry).nr_descendants;
    }
  }
  if (entries.size() > flags_.max_entries) entries.resize(flags_.max_entries);
  return entries;
}

}  // namespace cli
