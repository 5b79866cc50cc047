#include "hists_view.hpp"

#include "numbers.hpp"

namespace cli {

namespace {

std::uint32_t table_for(const HistsFlags& flags, std::uint32_t recorded) {
  if (flags.callchain.branches) return PH_TABLE_HISTORIES;
  if (flags.fields.mem_mode) return PH_TABLE_SAMPLES;
  // A key of branches asks for them too, so that a recording without any gets the right complaint.
  const bool by_default =
      (recorded & PH_EVSEL_BRANCHES) != 0 ||
      (select_fields(flags.fields, false, flags.view, PH_TABLE_SAMPLES).needs & PH_DIM_BRANCHES) != 0;
  return flags.branch_stack.value_or(by_default) ? PH_TABLE_BRANCHES : PH_TABLE_SAMPLES;
}

}  // namespace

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

HistsView::HistsView(const HistsFlags& flags, std::uint32_t recorded)
    : flags_(flags), recorded_(recorded), table_(table_for(flags, recorded)) {
  const bool has_chains =
      table_ == PH_TABLE_SAMPLES ? (recorded & PH_EVSEL_CALLCHAINS) != 0 : table_ == PH_TABLE_HISTORIES;
  children_ = has_chains && flags.children.value_or(!flags.fields.hierarchy && !flags.fields.mem_mode &&
                                                    table_ == PH_TABLE_SAMPLES);
  callchains_ = has_chains && flags.callchain.mode != CallchainFlags::Mode::kNone;
  fields_ = select_fields(flags.fields, children_, flags.view, table_);
}

Needs HistsView::needs(const HistsFlags& flags) {
  Needs needs{flags.view.needs(), flags.time_quantum};
  const HistsView plain(flags, PH_EVSEL_CALLCHAINS),
      with_branches(flags, PH_EVSEL_CALLCHAINS | PH_EVSEL_BRANCHES);
  for (const HistsView* view : {&plain, &with_branches}) {
    needs.dimensions |= view->fields_.needs | dimension_of(view->table_);
    if (view->children_ || view->callchains_) needs.dimensions |= PH_DIM_CALLCHAIN;
  }
  needs.all_symbols = flags.view.filters.filters().empty() && flags.view.inlines != false &&
                      (plain.callchains_ || plain.fields_.sort.find("symbol") != std::string::npos);
  reject_before_reading(needs, [&](Evlist& evlist) { with_branches.create_hists(evlist.add_evsel()); });
  return needs;
}

bool HistsView::callee_order() const {
  using Order = CallchainFlags::Order;
  const Order by_default = flags_.children.value_or(true) ? Order::kCaller : Order::kCallee;
  return !flags_.callchain.inverted && flags_.callchain.order.value_or(by_default) == Order::kCallee;
}

Hists HistsView::create_hists(ph_evsel* evsel) const {
  const ph_view_opts view = flags_.view.opts(flags_.callchain.key(), recorded_, table_);
  ph_hists_opts opts{.sz = sizeof opts, .sort = fields_.sort.c_str(), .view = &view};
  if (!fields_.order.empty()) opts.order = fields_.order.c_str();
  if (children_) opts.flags |= PH_HISTS_CHILDREN;
  if (callchains_) opts.flags |= PH_HISTS_CALLCHAINS;
  if (flags_.fields.hierarchy) opts.flags |= PH_HISTS_HIERARCHY;
  if (callee_order()) opts.flags |= PH_HISTS_CALLEE;
  return {evsel, opts};
}

std::vector<std::uint32_t> HistsView::shown_entries(const Hists& hists) const {
  return shown_entries(hists, hists.info().nr_entries, [&](std::uint32_t entry) {
    return percent_of(hists.value(entry).children_period, hists.info().base);
  });
}

}  // namespace cli
