#pragma once
#include <utility>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Lets the core's own modules reach the private members of its public classes. Readers and writers use
/// `detail/port/` instead.
struct Access {
  static auto& state(auto& evlist_or_evsel) { return *evlist_or_evsel.state_; }
  static auto& rows(auto& evsel) { return *evsel.rows_; }
  static auto& group(auto& evsel) { return evsel.group_; }
  static auto& unit(auto& evsel) { return evsel.unit_; }
  static auto entry_id(auto& hists, auto index) { return hists.id_of(index); }
  static auto& data(auto& snapshot) { return *snapshot.data_; }

  template <typename T, typename... Arguments>
  static T make(Arguments&&... arguments) {
    return T(std::forward<Arguments>(arguments)...);
  }
};

}  // namespace PERFHIST_NAMESPACE::detail
