#pragma once
#include <algorithm>
#include <cstdint>
#include <vector>

#include "perfhist/detail/upkeep.hpp"
#include "perfhist/evlist.hpp"

namespace perfhist {
namespace detail {

inline Status check_mergeable(const Retention& into, const Retention& from) {
  PERFHIST_TRY(from.require(into.kept(), "a merge into one that does"));
  if (into.keeps(dimension::time) && into.time_quantum() % from.time_quantum() != 0) {
    return {ErrorCode::not_kept, "a merge needs a time quantum that is a multiple of the other evlist's"};
  }
  return {};
}

/// Whether `more`, in units that are `factor` times as large, surely fits.
inline bool has_room(const RowTable& rows, const RowTable& more, std::int64_t factor) {
  Weight added = more.magnitudes();
  return multiply(added, factor) && added.count <= INT64_MAX - rows.magnitudes().count &&
         added.period <= INT64_MAX - rows.magnitudes().period;
}

}  // namespace detail

/// Adds the samples of `from`, as if they had been added to `into`, so merging is associative and
/// commutative. An event joins the evsel of its name and unit, or gets a new one. `from` must keep all that
/// `into` does, and is only read. Adds no sample if it fails or throws.
inline Status merge(Evlist& into, const Evlist& from) {
  using namespace detail;
  if (&into == &from) return {ErrorCode::invalid, "an evlist cannot be merged into itself"};
  EvlistState& state = Access::state(into);
  const EvlistState& other = Access::state(from);
  PERFHIST_TRY(check_mergeable(state.retention, other.retention));
  PERFHIST_TRY(rescale(into, std::max(state.scale, other.scale)));
  const std::int64_t factor = state.scale / other.scale;

  // All that can fail comes first, and leaves at most empty rows behind.
  struct Plan {
    RowTable& rows;
    const RowTable& more;
    std::vector<std::uint32_t> row_of;
  };
  std::vector<Plan> plans;
  EvselMatcher evsels(into);
  Importer importer(other.store, state.store, state.retention, false);
  for (std::size_t index = 0; index < from.nr_evsels(); ++index) {
    const Evsel& source = from.evsel(index);
    Evsel& evsel = evsels.match(source.name(), source.unit());
    Access::traits(evsel).include(Access::traits(source));
    Plan& plan = plans.emplace_back(Plan{Access::rows(evsel), Access::rows(source), {}});
    if (!has_room(plan.rows, plan.more, factor)) return total_overflows();
    plan.row_of.assign(plan.more.size(), kNone);
    for (std::uint32_t id = 0; id < plan.more.size(); ++id) {
      if (plan.more[id].weight == Weight{}) continue;
      const ContextId context = importer.context(plan.more[id].context);
      plan.row_of[id] = plan.rows.intern(state.store, context, importer.stack(plan.more[id].stack));
    }
  }
  for (const std::string& warning : from.warnings()) state.warnings.add(warning);

  for (const Plan& plan : plans) {
    for (std::uint32_t id = 0; id < plan.more.size(); ++id) {
      const Weight& more = plan.more[id].weight;
      const std::uint32_t row = plan.row_of[id];
      if (row != kNone)
        plan.rows.set(row, plan.rows[row].weight + Weight{more.count * factor, more.period * factor});
    }
  }
  state.lost_samples += other.lost_samples;
  return {};
}

}  // namespace perfhist
