#pragma once
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "perfhist/detail/evsel_matcher.hpp"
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

/// Adds one table to another in two steps. All that can fail is in the first, which leaves at most empty
/// rows.
class TableMerge {
 public:
  /// `more` counts in units that are `factor` times as large.
  TableMerge(RowTable& rows, const RowTable& more, std::int64_t factor)
      : rows_(rows), more_(more), factor_(factor) {}

  Status prepare(Budget& budget, Table table, Importer& importer) {
    if (Weight added = more_.magnitudes(); !multiply(added, factor_) || !rows_.has_room(added))
      return total_overflows();
    row_of_.assign(more_.size(), kNone);
    std::vector<std::uint32_t> ids(more_.size());
    std::iota(ids.begin(), ids.end(), 0);
    // What room there is goes to the hottest.
    if (budget.is_capped())
      std::ranges::sort(ids, std::greater(),
                        [&](std::uint32_t id) { return magnitude(more_[id].weight.period); });
    for (const std::uint32_t id : ids) {
      if (more_[id].weight == Weight{}) continue;
      const Budget::Scope scope(budget);
      const ContextId context = importer.context(more_[id].context);
      row_of_[id] = budget.row_for(rows_, table, context, importer.stack(more_[id].stack));
      if (!budget.is_overflow(rows_[row_of_[id]])) {
        rows_.sums(row_of_[id], more_.sums(id).size());
      } else if (table == Table::samples) {
        overflowed_ += magnitude(more_[id].weight.count);
      }
    }
    return {};
  }

  /// In the units of the table that is added.
  std::uint64_t overflowed() const { return overflowed_; }

  void commit() {
    for (std::uint32_t id = 0; id < more_.size(); ++id) {
      if (row_of_[id] == kNone) continue;
      const Weight& more = more_[id].weight;
      rows_.set(row_of_[id], rows_[row_of_[id]].weight + Weight{more.count * factor_, more.period * factor_});
      if (!rows_.sums(row_of_[id]).empty())
        rows_.add_sums(row_of_[id], more_.sums(id), static_cast<double>(factor_));
    }
  }

 private:
  RowTable& rows_;
  const RowTable& more_;
  std::int64_t factor_;
  std::uint64_t overflowed_ = 0;
  std::vector<std::uint32_t> row_of_;
};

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

  std::vector<TableMerge> merges;
  EvselMatcher evsels(into);
  Importer importer(other.store, state.store, state.retention, false);
  for (std::size_t index = 0; index < from.nr_evsels(); ++index) {
    const Evsel& source = from.evsel(index);
    Evsel& evsel = evsels.match(source);
    for (const Table table : {Table::samples, Table::branches, Table::histories, Table::blocks}) {
      if (!state.retention.keeps(dimension_of(table))) continue;
      merges.emplace_back(Access::rows(evsel, table), Access::rows(source, table), state.scale / other.scale);
      PERFHIST_TRY(merges.back().prepare(state.budget, table, importer));
    }
  }
  for (const std::string& warning : from.warnings()) state.warnings.add(warning);
  for (TableMerge& table : merges) {
    table.commit();
    state.overflowed_samples += table.overflowed() / static_cast<std::uint64_t>(other.scale);
  }
  state.overflowed_samples += other.overflowed_samples;
  state.lost_samples += other.lost_samples;
  return {};
}

}  // namespace perfhist
