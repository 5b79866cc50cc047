#pragma once
#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/detail/ingest/importer.hpp"

namespace PERFHIST_NAMESPACE::detail {

inline Status check_mergeable(const Retention& into, const Retention& from) {
  PERFHIST_TRY(from.require(into.kept(), "a merge into one that does"));
  if (into.keeps(dimension::time) && into.time_quantum() % from.time_quantum() != 0) {
    return {ErrorCode::not_kept, "a merge needs a time quantum that is a multiple of the other evlist's"};
  }
  return {};
}

inline Status units_differ(const std::string& event, const std::string& unit, const std::string& kept_unit) {
  return {ErrorCode::invalid, "'" + event + "' is in " + unit + ", which cannot be converted to the " +
                                  kept_unit + " that it has so far"};
}

/// Takes over another evlist's warnings, and what its profiles say of themselves.
inline void include_facts(EvlistState& state, const EvlistState& other) {
  ProfileInfo info = merged(state.info, other.info);
  state.warnings.add_all(other.warnings);
  state.topology.include(other.topology);
  state.info = std::move(info);
  state.has_read_a_profile |= other.has_read_a_profile;
}

/// Gives the row writer one table of another evlist, in two steps. Only `reserve` can fail.
class TableMerge {
 public:
  /// Periods are multiplied by `factor`.
  TableMerge(RowWriter& writer, EvselRows& event, Table table, const EvlistState& from, const RowTable& more,
             std::int64_t factor)
      : writer_(writer), event_(event), table_(table), from_(from), more_(more), factor_(factor) {}

  /// `log` gets the logged samples of the other evlist's event `from_event`. It is null if there is no need.
  Status reserve(Importer& importer, TimeLog* log, const EvselRows& from_event) {
    std::vector<bool> is_logged(more_.size());
    if (log != nullptr) {
      from_.writer.log().for_each(
          from_event.index, [&](const LoggedSample& sample) { is_logged[to_index(sample.row)] = true; });
    }
    if (more_.magnitudes().period > INT64_MAX / factor_ ||
        !writer_.has_room(event_[table_], converted(more_.magnitudes()), from_.writer.scale()))
      return total_overflows();
    std::vector<RowId> ids;
    ids.reserve(more_.size());
    for (const RowId id : more_.ids()) {
      if (more_[id].weight != Weight{} || is_logged[to_index(id)]) ids.push_back(id);
    }
    row_of_.assign(more_.size(), kNoId);
    const auto reserve_row = [&](RowId id, StackId stack) {
      row_of_[to_index(id)] =
          writer_.reserve(event_, table_, importer.context(more_[id].context), stack, more_.extras().of(id));
    };
    if (writer_.budget().is_capped()) {  // The hottest rows get what room there is.
      std::ranges::sort(ids, std::greater(), [&](RowId id) { return magnitude(more_[id].weight.period); });
      for (const RowId id : ids) {
        const Budget::Scope scope = writer_.within_cap();
        reserve_row(id, importer.stack(more_[id].stack));
      }
    } else {
      importer.for_each_stack(more_, ids, reserve_row);
    }
    if (log == nullptr) return {};
    from_.writer.log().for_each(from_event.index, [&](LoggedSample sample) {
      sample.row = row_of_[to_index(sample.row)];
      log->reserve(event_.index);
      log->add(event_.index, sample, from_event.traits.has_spans);
    });
    return {};
  }

  void commit() {
    for (const RowId id : more_.ids()) {
      if (row_of_[to_index(id)] == kNoId) continue;
      writer_.add(event_, table_, row_of_[to_index(id)],
                  {converted(more_[id].weight), more_.extras().of(id), from_.writer.scale(),
                   from_.store.tables().contexts[more_[id].context].is_overflow});
    }
  }

 private:
  Weight converted(const Weight& weight) const { return {weight.count, weight.period * factor_}; }

  RowWriter& writer_;
  EvselRows& event_;
  Table table_;
  const EvlistState& from_;
  const RowTable& more_;
  std::int64_t factor_;
  std::vector<RowId> row_of_;  // The reserved row for each row of `more_`.
};

}  // namespace PERFHIST_NAMESPACE::detail
