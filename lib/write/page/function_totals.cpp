#include "write/page/function_totals.hpp"

#include "analysis/base/path_walker.hpp"

namespace PERFHIST_NAMESPACE::write {

FunctionTotals exact_totals(const PageEvent& event, FunctionIds& ids, Contexts& contexts) {
  FunctionTotals totals;
  for (std::uint32_t side = 0; side < event.events().size(); ++side) {
    const Hists hists = event.create_hists(side, contexts.sort(), PH_HISTS_CHILDREN);
    PathWalker walker(hists, ids);
    for (std::uint32_t entry = 0; entry < hists.size(); ++entry)
      totals[{contexts.of(side, hists, entry), walker.function_of(entry)}] +=
          hists.entry(entry).children.period;
  }
  return totals;
}

void write_totals(Json& json, const FunctionTotals& totals) {
  json.key("totals").begin_array();
  for (const auto& [place, period] : totals) {
    json.integer(place.first);
    json.integer(place.second);
    json.integer(period);
  }
  json.end_array();
}

std::vector<FunctionPeriods> periods_of(const CallPaths& paths, const Contexts& contexts,
                                        std::uint32_t last) {
  const std::vector<std::int64_t> totals =
      paths.totals([&](std::uint32_t context) { return contexts.side_of(context) == last; });
  std::vector<FunctionPeriods> functions(totals.size());
  for (std::uint32_t id = 0; id < totals.size(); ++id) functions[id].last_total = totals[id];
  paths.for_each_self([&](std::uint32_t context, std::uint32_t function, std::int64_t period) {
    if (contexts.side_of(context) == 0) functions[function].first_self += period;
    if (contexts.side_of(context) == last) functions[function].last_self += period;
  });
  return functions;
}

void take_totals(std::vector<FunctionPeriods>& functions, const FunctionTotals& totals,
                 const Contexts& contexts, std::uint32_t last) {
  for (FunctionPeriods& function : functions) function.last_total = 0;
  for (const auto& [place, period] : totals) {
    if (contexts.side_of(place.first) == last) functions[place.second].last_total += period;
  }
}

}  // namespace PERFHIST_NAMESPACE::write
