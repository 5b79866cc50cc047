#pragma once
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "perfhist/detail/branch_ingest.hpp"
#include "perfhist/detail/ingest.hpp"
#include "perfhist/detail/pins.hpp"
#include "perfhist/detail/resolver.hpp"
#include "perfhist/detail/store.hpp"
#include "perfhist/detail/warnings.hpp"
#include "perfhist/view.hpp"

namespace perfhist::detail {

/// What the evsels of one evlist share. Its parts refer to each other, so it never moves.
struct EvlistState {
  EvlistState(const EvlistOptions& options, std::unique_ptr<Symbolizer> symbolizer)
      : retention(options),
        budget(store, options.max_bytes),
        ingest(store, retention, options.max_bytes),
        resolver(store, warnings, std::move(symbolizer)),
        max_threads(options.max_threads) {}
  EvlistState(const EvlistState&) = delete;
  EvlistState& operator=(const EvlistState&) = delete;

  Retention retention;
  Store store;
  Budget budget;
  Warnings warnings;
  Ingest ingest;
  BranchIngest branch_ingest{store, budget, ingest, retention};
  Resolver resolver;
  std::uint32_t max_threads;
  Pins pins;
  std::int64_t scale = 1;
  std::uint64_t lost_samples = 0;
  std::uint64_t overflowed_samples = 0;
};

/// The way in for the core's own modules and the readers. Not for hosts.
struct Access {
  static auto& state(auto& owner) { return *owner.state_; }
  static auto& tables(auto& evsel) { return evsel.tables_; }
  static auto& rows(auto& evsel, Table table = Table::samples) {
    return evsel.tables_[static_cast<std::size_t>(table)];
  }
  [[gnu::always_inline]] static bool add_again(auto& evsel, const auto&... sample) {
    return evsel.add_again(sample...);
  }
  static void prefetch(auto& evsel, std::uint64_t later_stack_id, std::uint64_t sooner_stack_id) {
    evsel.state_->pins.prefetch(later_stack_id);
    evsel.prefetch_row(sooner_stack_id);
  }
  static auto& traits(auto& evsel) { return evsel.traits_; }
  static auto& group(auto& evsel) { return evsel.group_; }
  static auto& data(auto& snapshot) { return *snapshot.data_; }
  template <typename T, typename... Arguments>
  static T make(Arguments&&... arguments) {
    return T(std::forward<Arguments>(arguments)...);
  }
};

}  // namespace perfhist::detail
