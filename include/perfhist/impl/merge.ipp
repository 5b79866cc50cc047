#pragma once
#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/port/evsel_matcher.hpp"
#include "perfhist/detail/port/merge_events.hpp"
#include "perfhist/merge.hpp"

namespace PERFHIST_NAMESPACE {

PERFHIST_FUNCTION Status merge(Evlist& into, const Evlist& from) {
  using namespace detail;
  EvselMatcher evsels(into, EvselMatcher::Units::of_one_kind);
  PERFHIST_TRY(merge_events(into, from, [&](const Evsel& source) { return &evsels.match(source); }));
  EvlistState& state = Access::state(into);
  const EvlistState& other = Access::state(from);
  state.writer.add_losses_of(other.writer);
  state.gaps.include(other.gaps);
  return {};
}

}  // namespace PERFHIST_NAMESPACE
