#include <array>
#include <unordered_map>

#include "report/base/numbers.hpp"
#include "report/model/calls.hpp"
#include "report/page/scope.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

constexpr std::size_t kMostFunctions = 10'000, kLeastFunctions = 200;
constexpr std::size_t kMostCalls = 30'000, kLeastCalls = 500;

using PeriodsBySide = std::array<std::int64_t, 2>;

std::unordered_map<CallId, PeriodsBySide> calls_of(const Scope& scope, const Diff<Hists>& whole) {
  struct Known {
    const char* dso = nullptr;
    std::uint32_t id = 0;
  };
  std::unordered_map<CallId, PeriodsBySide> calls;
  for (std::uint32_t side = 0; side < whole.nr_sides(); ++side) {
    if (whole.side(side).info().nr_entries == 0) continue;
    std::unordered_map<const char*, Known> by_pointer;  // Within a snapshot, a name has one address.
    const auto id_of = [&](const ph_frame& frame) {
      Known& known = by_pointer[frame.function];
      if (known.dso != frame.dso) known = {frame.dso, scope.ids.of(frame)};
      return known.id;
    };
    for (const auto& [id, period] :
         sum_calls(whole.side(side).callchain(0, {.sz = sizeof(ph_callchain_opts)}), id_of))
      calls[id].at(side) = period;
  }
  return calls;
}

/// Writes the calls that have the largest share of any side's total.
void write_calls(Json& json, const Scope& scope, const Diff<Hists>& whole, const Diff<Hists>& totals) {
  const std::unordered_map<CallId, PeriodsBySide> calls = calls_of(scope, whole);
  std::vector<std::pair<double, CallId>> ranked;
  for (const auto& [id, periods] : calls) {
    double largest = 0;
    for (std::uint32_t side = 0; side < totals.nr_sides(); ++side)
      largest = std::max(largest, std::abs(percent_of(periods.at(side), totals.side(side).info().base)));
    ranked.emplace_back(-largest, id);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), scope.room(kMostCalls, kLeastCalls)));
  for (const auto& [share, id] : ranked) {
    json.integer(scope.ids.shown(static_cast<std::uint32_t>(id >> 32)));
    json.integer(scope.ids.shown(static_cast<std::uint32_t>(id)));
    for (std::uint32_t side = 0; side < totals.nr_sides(); ++side) json.integer(calls.at(id).at(side));
  }
}

}  // namespace

void write_functions(Json& json, const Scope& scope, const Diff<Hists>& functions, const Diff<Hists>& down) {
  json.key("nrFunctions").integer(functions.size());
  json.key("functions").begin_array();
  for (const std::uint32_t entry : largest_entries(functions, scope.room(kMostFunctions, kLeastFunctions))) {
    const auto [hists, index] = functions.source(entry);
    json.integer(scope.ids.shown(scope.ids.of(hists.key(index, 1).text, hists.key(index, 0).text)));
    for (std::uint32_t side = 0; side < functions.nr_sides(); ++side) {
      const std::uint32_t own = functions.value(entry, side).index;
      const ph_hist_value value = own != PH_NONE ? functions.side(side).value(own) : ph_hist_value{};
      for (const std::int64_t figure :
           {value.period, value.children_period, unscaled(value.count, functions.side(side).info().scale)})
        json.integer(figure);
    }
  }
  json.end_array();
  json.key("calls").begin_array();
  if (scope.keeps_chains()) write_calls(json, scope, down, functions);
  json.end_array();
}

}  // namespace PERFHIST_NAMESPACE::report
