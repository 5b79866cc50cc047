#pragma once
#include <cstdint>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/detail/view/naming.hpp"
#include "perfhist/frames_at.hpp"

namespace PERFHIST_NAMESPACE {

PERFHIST_FUNCTION std::vector<Frame> frames_at(Evlist& evlist, std::uint64_t address,
                                               const Context& context) {
  using namespace detail;
  EvlistState& state = Access::state(evlist);
  const LocationId location =
      state.interner.locate_stack({.addresses = {&address, 1}}, context.pid, context.mode).ids[0];
  // A JIT may have named more since the last call.
  if (const Dso& dso = *state.store.tables().dso_at(location).dso; dso.kind == DsoKind::jit)
    state.resolver.refresh();
  const Naming naming;
  std::vector<Frame> frames;
  const std::span<const LocationId> found = state.resolver.expand(location);
  for (const LocationId id : std::vector(found.begin(), found.end())) {
    state.resolver.resolve(id, Resolution::line);
    frames.push_back(Places{state.store.tables(), naming}.frame(id, true));
  }
  state.resolver.collect_warnings();
  return frames;
}

}  // namespace PERFHIST_NAMESPACE
