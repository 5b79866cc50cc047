#pragma once
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "perfhist/detail/ingest.hpp"
#include "perfhist/detail/resolver.hpp"
#include "perfhist/detail/store.hpp"
#include "perfhist/detail/warnings.hpp"

namespace perfhist::detail {

/// What the evsels of one evlist share. Its parts refer to each other, so it never moves.
struct EvlistState {
  EvlistState(const EvlistOptions& options, std::unique_ptr<Symbolizer> symbolizer)
      : ingest(store, options), resolver(store, warnings, std::move(symbolizer)) {}
  EvlistState(const EvlistState&) = delete;
  EvlistState& operator=(const EvlistState&) = delete;

  /// Fails unless `dimensions` are kept. `user` names who needs them, such as "the sort key 'cpu'".
  Status require(std::uint32_t dimensions, std::string_view user) const {
    static constexpr std::pair<std::uint32_t, const char*> kNames[] = {
        {dimension::comm, "commands"},
        {dimension::thread, "threads"},
        {dimension::cpu, "CPUs"},
        {dimension::labels, "labels"},
        {dimension::callchain, "callchains"},
        {dimension::time, "time (it has no time quantum)"}};
    for (const auto& [bit, name] : kNames) {
      if ((dimensions & bit) != 0 && !ingest.keeps(bit)) {
        return {ErrorCode::not_kept,
                "the evlist does not keep " + (name + (", needed for " + std::string(user)))};
      }
    }
    return {};
  }

  Store store;
  Warnings warnings;
  Ingest ingest;
  Resolver resolver;
  std::uint64_t lost_samples = 0;
};

/// The way in for the core's own modules and the readers. Not for hosts.
struct Access {
  static auto& state(auto& owner) { return *owner.state_; }
  static auto& rows(auto& evsel) { return evsel.rows_; }
  static auto& data(auto& snapshot) { return *snapshot.data_; }
  template <typename T, typename... Arguments>
  static T make(Arguments&&... arguments) {
    return T(std::forward<Arguments>(arguments)...);
  }
};

}  // namespace perfhist::detail
