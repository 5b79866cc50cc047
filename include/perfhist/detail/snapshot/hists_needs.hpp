#pragma once
#include <string>

#include "perfhist/detail/store/retention.hpp"
#include "perfhist/detail/view/keys/grouping.hpp"
#include "perfhist/hists_options.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Fails if the evlist has not kept, or the view's table does not have, what a hists asks for.
inline Status check_kept(const Retention& retention, const HistsOptions& options, const Grouping& grouping) {
  const Table table = options.view.table;
  for (const BoundKey& key : grouping.keys) {
    PERFHIST_TRY(retention.require(key.definition->key.needs, "the sort key '" + key.name + "'"));
    if (key.definition->key.needs == dimension::branches && table != Table::branches)
      return {ErrorCode::invalid, "the sort key '" + key.name + "' is only for the table of branches"};
  }
  if (table == Table::samples && (options.children || options.callchains))
    PERFHIST_TRY(retention.require(dimension::callchain, options.children ? "children" : "call trees"));
  for (const Criterion& step : grouping.order) {
    if (step.figure == nullptr || !step.figure->is_of_distribution()) continue;
    const std::string field = "the field '" + std::string(step.figure->name) + "'";
    PERFHIST_TRY(retention.require(dimension::distributions, field));
    if (table != Table::samples) return {ErrorCode::invalid, field + " is only for the table of samples"};
  }
  if (!options.times) return {};
  PERFHIST_TRY(retention.require(dimension::time_log, "the times of rows"));
  if (table != Table::samples)
    return {ErrorCode::invalid, "only the rows of the table of samples have times"};
  return {};
}

}  // namespace PERFHIST_NAMESPACE::detail
