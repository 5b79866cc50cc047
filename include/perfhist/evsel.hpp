#pragma once
#include <cstdint>
#include <string>
#include <utility>

#include "perfhist/detail/evlist_state.hpp"
#include "perfhist/detail/row_table.hpp"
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
    PERFHIST_TRY(detail::check(sample));
    const detail::ContextId context = state_->ingest.intern_context(sample.context, sample.time);
    PERFHIST_TRY(rows_.add(state_->store, context, state_->ingest.intern_stack(sample), sample.weight));
    has_callchains_ |= sample.addresses.size() + sample.frames.size() > (sample.ip ? 0U : 1U);
    return {};
  }

  const std::string& name() const { return name_; }
  /// Of the period, such as "nanoseconds".
  const std::string& unit() const { return unit_; }
  const Weight& total() const { return rows_.total(); }
  std::size_t nr_rows() const { return rows_.size(); }
  /// Whether any sample came with a callchain, kept or not.
  bool has_callchains() const { return has_callchains_; }

 private:
  friend struct detail::Access;
  Evsel(detail::EvlistState& state, std::string name, std::string unit)
      : state_(&state), name_(std::move(name)), unit_(std::move(unit)) {}

  detail::EvlistState* state_;
  std::string name_;
  std::string unit_;
  detail::RowTable rows_;
  bool has_callchains_ = false;
};

}  // namespace perfhist
