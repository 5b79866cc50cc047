#include "write/model/hists_view.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

Table table_for(const ReportSettings& settings, const Recorded& recorded) {
  if (settings.callchain.branches) return Table::histories;
  if (settings.mem_mode) return Table::samples;
  // A branch sort key also selects the table of branches, so that the error for a recording without branches
  // names the real cause.
  const std::uint32_t needs = select_fields(settings, false, Table::samples).needs;
  const bool by_default = (needs & dimension::branches) != 0 ||
                          (recorded.has_branches && (needs & dimension::distributions) == 0);
  return settings.branch_stack.value_or(by_default) ? Table::branches : Table::samples;
}

}  // namespace

HistsView::HistsView(const ReportSettings& settings, const Recorded& recorded)
    : settings_(settings), is_unwound_(recorded.is_unwound), table_(table_for(settings, recorded)) {
  const bool has_chains = table_ == Table::samples ? recorded.has_callchains : table_ == Table::histories;
  children_ = has_chains && settings.children.value_or(!settings.hierarchy && !settings.mem_mode &&
                                                       table_ == Table::samples);
  callchains_ = has_chains && settings.callchain.layout != Layout::none;
  fields_ = select_fields(settings, children_, table_);
}

ChainOrder HistsView::chain_order() const {
  return settings_.call_graph.order.value_or(settings_.children.value_or(true) ? ChainOrder::caller
                                                                               : ChainOrder::callee);
}

Hists HistsView::create_hists(Evsel& evsel) const {
  // By innermost function, a caller would otherwise lose what it calls from inlined code.
  const bool needs_inlines = fields_.sort.find("srcfunc") != std::string::npos && (children_ || callchains_);
  return must(perfhist::create_hists(
      evsel, {.sort = fields_.sort,
              .order = fields_.order,
              .view = view_by(settings_.view, settings_.callchain.key, is_unwound_ || needs_inlines, table_),
              .children = children_,
              .callchains = callchains_,
              .chain_order = chain_order(),
              .hierarchy = settings_.hierarchy}));
}

std::vector<std::uint32_t> HistsView::shown_entries(const Hists& hists) const {
  return shown_entries(hists, [&](std::uint32_t entry) {
    return percent_of(hists.entry(entry).children.period, hists.totals().base);
  });
}

}  // namespace PERFHIST_NAMESPACE::write
