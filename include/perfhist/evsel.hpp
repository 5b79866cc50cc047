#pragma once
#include <cstdint>
#include <string>
#include <utility>

#include "perfhist/detail/evlist_state.hpp"
#include "perfhist/detail/intern_sample.hpp"
#include "perfhist/sample.hpp"
#include "perfhist/status.hpp"

namespace perfhist {

/// One event and its rows: (context, stack) -> count and period. It belongs to an `Evlist`, and writing to
/// it writes to that.
class Evsel {
 public:
  Evsel(Evsel&&) = default;

  /// Adds nothing if it fails or throws. A repeated sample allocates nothing.
  Status add(const Sample& sample) {
    const Result<detail::RowRecord> row = detail::intern_sample(*state_, sample, traits_);
    if (!row.ok()) return row.status();
    return rows_.add(rows_.intern(state_->store, row->context, row->stack), row->weight)
               ? Status()
               : detail::total_overflows();
  }

  const std::string& name() const { return name_; }
  /// Of the period, such as "nanoseconds".
  const std::string& unit() const { return unit_; }
  /// In units of 1/`scale()`.
  const Weight& total() const { return rows_.total(); }
  std::int64_t scale() const { return state_->scale; }
  std::size_t nr_rows() const { return rows_.nr_live(); }
  /// Whether any sample came with a callchain, kept or not.
  bool has_callchains() const { return traits_.has_callchains; }

 private:
  friend struct detail::Access;
  Evsel(detail::EvlistState& state, std::string name, std::string unit)
      : state_(&state), name_(std::move(name)), unit_(std::move(unit)) {}

  detail::EvlistState* state_;
  std::string name_;
  std::string unit_;
  detail::RowTable rows_;
  detail::EvselTraits traits_;
};

}  // namespace perfhist
