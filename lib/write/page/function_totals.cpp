#include "write/page/function_totals.hpp"

#include "analysis/base/path_walker.hpp"

namespace PERFHIST_NAMESPACE::write {

FunctionTotals exact_totals(const PageEvent& event, FunctionIds& ids, Contexts& contexts) {
  FunctionTotals totals;
  for (std::uint32_t side = 0; side < event.events().size(); ++side) {
    const Hists hists =
        must(create_hists(*event.events()[side],
                          {.sort = contexts.sort(), .view = event.view(), .children = event.has_chains()}));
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

// A function's Total gains all that is summed while it is on the stack, so shared frames cost nothing.
std::vector<FunctionPeriods> periods_of(const CallPaths& paths, const Contexts& contexts,
                                        std::uint32_t last) {
  std::vector<FunctionPeriods> functions(paths.nr_functions());
  std::vector<std::int64_t> sum_at_entry(functions.size());
  std::vector<std::uint32_t> times_on_stack(functions.size()), stack;
  std::int64_t sum = 0;
  const auto pop_to = [&](std::size_t depth) {
    for (; stack.size() > depth; stack.pop_back()) {
      const std::uint32_t function = stack.back();
      if (--times_on_stack[function] == 0) functions[function].last_total += sum - sum_at_entry[function];
    }
  };
  for (std::size_t index = 0; index < paths.size(); ++index) {
    const Path& path = paths.visit(index);
    pop_to(path.shared);
    for (std::uint32_t position = path.shared; position < path.depth; ++position) {
      const std::uint32_t function = stack.emplace_back(to_index(path.at(position)));
      if (times_on_stack[function]++ == 0) sum_at_entry[function] = sum;
    }
    const CallPaths::Details& details = paths.details(index);
    FunctionPeriods& self = functions[stack[path.depth - 1 - details.nr_after_self]];
    const std::uint32_t side = contexts.side_of(details.context);
    if (side == 0) self.first_self += path.weight.period;
    if (side != last) continue;
    self.last_self += path.weight.period;
    sum += path.weight.period;
  }
  pop_to(0);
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
