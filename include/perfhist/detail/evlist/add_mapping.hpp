#pragma once
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "perfhist/detail/evlist/evlist_state.hpp"

namespace PERFHIST_NAMESPACE::detail {

inline void follow_jitdump(EvlistState& state, const Dso& dump) {
  ObjectSource& objects = *state.resolver.objects();
  Result<std::unique_ptr<CodeLog>> log = objects.open_code_log(dump, {});
  if (!log.ok()) return state.warnings.add(warning_of_jitdump(dump, log.status()));
  state.interner.maps().follow(dump.pid, *std::move(log), objects.symbol_test());
}

inline Result<SharedDso> capture(EvlistState& state, const Mapping& mapping) {
  ObjectSource* objects = state.resolver.objects();
  return objects != nullptr ? objects->capture(dso_of(mapping), mapping, {}) : SharedDso(dso_of(mapping));
}

/// As `add_mapping` for anonymous code in each range, which are ascending. With none, it only looks whether
/// the process has a perf map by now.
inline Status add_jit_memory(EvlistState& state, std::int32_t pid, std::span<const AddressRange> ranges) {
  const Result<SharedDso> dso = capture(state, {.pid = pid});
  if (dso.ok() && !ranges.empty()) state.interner.maps().add_jit_memory(pid, ranges, *dso);
  return dso.status();
}

/// For a mapping that has been checked.
inline Status add_mapping(EvlistState& state, const Mapping& mapping) {
  const Result<SharedDso> dso = capture(state, mapping);
  if (!dso.ok()) return dso.status();
  state.interner.maps().add(mapping, *dso);
  if (state.resolver.objects() != nullptr && (*dso)->kind == DsoKind::file && is_jitdump((*dso)->path))
    follow_jitdump(state, **dso);
  return {};
}

}  // namespace PERFHIST_NAMESPACE::detail
