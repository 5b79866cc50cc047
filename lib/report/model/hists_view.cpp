#include "report/model/hists_view.hpp"

#include "report/base/numbers.hpp"

namespace PERFHIST_NAMESPACE::report {

namespace {

std::uint32_t table_for(const HistsSettings& settings, std::uint32_t recorded) {
  if (settings.callchain.branches) return PH_TABLE_HISTORIES;
  if (settings.fields.mem_mode) return PH_TABLE_SAMPLES;
  // A branch sort key also selects the table of branches, so that the error for a recording without branches
  // names the real cause.
  const std::uint32_t needs = select_fields(settings.fields, false, settings.view, PH_TABLE_SAMPLES).needs;
  const bool by_default = (needs & PH_DIM_BRANCHES) != 0 ||
                          ((recorded & PH_EVSEL_BRANCHES) != 0 && (needs & PH_DIM_DISTRIBUTIONS) == 0);
  return settings.branch_stack.value_or(by_default) ? PH_TABLE_BRANCHES : PH_TABLE_SAMPLES;
}

}  // namespace

HistsView::HistsView(const HistsSettings& settings, std::uint32_t recorded)
    : settings_(settings), recorded_(recorded), table_(table_for(settings, recorded)) {
  const bool has_chains =
      table_ == PH_TABLE_SAMPLES ? (recorded & PH_EVSEL_CALLCHAINS) != 0 : table_ == PH_TABLE_HISTORIES;
  children_ =
      has_chains && settings.children.value_or(!settings.fields.hierarchy && !settings.fields.mem_mode &&
                                               table_ == PH_TABLE_SAMPLES);
  callchains_ = has_chains && settings.callchain.mode != CallchainSettings::Mode::kNone;
  fields_ = select_fields(settings.fields, children_, settings.view, table_);
}

bool HistsView::callee_order() const {
  using Order = CallchainSettings::Order;
  const Order by_default = settings_.children.value_or(true) ? Order::kCaller : Order::kCallee;
  return !settings_.callchain.inverted && settings_.callchain.order.value_or(by_default) == Order::kCallee;
}

Hists HistsView::create_hists(ph_evsel* evsel) const {
  // By innermost function, a caller would otherwise lose what it calls from inlined code.
  const bool needs_inlines = fields_.sort.find("srcfunc") != std::string::npos && (children_ || callchains_);
  const ph_view_opts view = settings_.view.opts(settings_.callchain.key(),
                                                recorded_ | (needs_inlines ? PH_EVSEL_UNWOUND : 0), table_);
  ph_hists_opts opts{.sz = sizeof opts, .sort = fields_.sort.c_str(), .view = &view};
  if (!fields_.order.empty()) opts.order = fields_.order.c_str();
  if (children_) opts.flags |= PH_HISTS_CHILDREN;
  if (callchains_) opts.flags |= PH_HISTS_CALLCHAINS;
  if (settings_.fields.hierarchy) opts.flags |= PH_HISTS_HIERARCHY;
  if (callee_order()) opts.flags |= PH_HISTS_CALLEE;
  return {evsel, opts};
}

std::vector<std::uint32_t> HistsView::shown_entries(const Hists& hists) const {
  return shown_entries(hists, hists.info().nr_entries, [&](std::uint32_t entry) {
    return percent_of(hists.value(entry).children_period, hists.info().base);
  });
}

}  // namespace PERFHIST_NAMESPACE::report
