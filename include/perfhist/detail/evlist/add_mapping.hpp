#pragma once
#include <memory>
#include <utility>

#include "perfhist/detail/evlist/evlist_state.hpp"

namespace PERFHIST_NAMESPACE::detail {

inline void follow_jitdump(EvlistState& state, const Dso& dump) {
  ObjectSource& objects = *state.resolver.objects();
  Result<std::unique_ptr<CodeLog>> log = objects.open_code_log(dump, {});
  if (!log.ok()) return state.warnings.add(warning_of_jitdump(dump, log.status()));
  state.interner.maps().follow(dump.pid, *std::move(log), objects.symbol_test());
}

/// For a mapping that has been checked.
inline Status add_mapping(EvlistState& state, const Mapping& mapping) {
  ObjectSource* objects = state.resolver.objects();
  const Result<SharedDso> dso =
      objects != nullptr ? objects->capture(dso_of(mapping), mapping, {}) : SharedDso(dso_of(mapping));
  if (!dso.ok()) return dso.status();
  state.interner.maps().add(mapping, *dso);
  if (objects != nullptr && (*dso)->kind == DsoKind::file && is_jitdump((*dso)->path))
    follow_jitdump(state, **dso);
  return {};
}

}  // namespace PERFHIST_NAMESPACE::detail
