// The Self and the Total of each function of a page.
#pragma once
#include <map>
#include <vector>

#include "write/page/call_paths.hpp"
#include "write/page/contexts.hpp"
#include "write/page/top_rows.hpp"

namespace PERFHIST_NAMESPACE::write {

/// By context and function.
using FunctionTotals = std::map<std::pair<std::uint32_t, std::uint32_t>, std::int64_t>;

/// By function, from sorted paths. `last` is the last side.
std::vector<FunctionPeriods> periods_of(const CallPaths& paths, const Contexts& contexts, std::uint32_t last);

/// For when the paths give wrong totals: they have been pruned, or a filter hides some functions.
FunctionTotals exact_totals(const PageEvent& event, FunctionIds& ids, Contexts& contexts);
/// Puts exact totals in the place of those that the paths gave.
void take_totals(std::vector<FunctionPeriods>& functions, const FunctionTotals& totals,
                 const Contexts& contexts, std::uint32_t last);
/// Writes the member "totals".
void write_totals(Json& json, const FunctionTotals& totals);

}  // namespace PERFHIST_NAMESPACE::write
