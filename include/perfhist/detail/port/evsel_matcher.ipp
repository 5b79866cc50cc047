#pragma once
#include <cstddef>
#include <string>
#include <string_view>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/detail/port/evsel_matcher.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION EvselMatcher::EvselMatcher(Evlist& evlist) : evlist_(evlist) {
  for (std::size_t index = 0; index < evlist.nr_evsels(); ++index) {
    Evsel& evsel = evlist.evsel(index);
    unmatched_[key(evsel.name(), evsel.unit())].push_back(&evsel);
  }
}

PERFHIST_FUNCTION Evsel& EvselMatcher::match(std::string_view name, std::string_view unit) {
  const auto found = unmatched_.find(key(name, unit));
  if (found == unmatched_.end() || found->second.empty()) return evlist_.add_evsel(name, unit);
  Evsel& evsel = *found->second.front();
  found->second.pop_front();
  return evsel;
}

PERFHIST_FUNCTION Evsel& EvselMatcher::match(const Evsel& source) {
  Evsel& evsel = match(source.name(), source.unit());
  indices_.push_back(evsel.index());
  Access::rows(evsel).traits.include(Access::rows(source).traits);
  if (source.group().leader < indices_.size())
    Access::group(evsel) = {indices_[source.group().leader], source.group().name};
  return evsel;
}

PERFHIST_FUNCTION std::string EvselMatcher::key(std::string_view name, std::string_view unit) {
  return std::string(name).append(1, '\0').append(unit);
}

}  // namespace PERFHIST_NAMESPACE::detail
