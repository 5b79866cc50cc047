#pragma once
#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/base/units.hpp"
#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/detail/port/evsel_matcher.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION EvselMatcher::EvselMatcher(Evlist& evlist, Units units) : evlist_(evlist), units_(units) {
  for (std::size_t index = 0; index < evlist.nr_evsels(); ++index) {
    Evsel& evsel = evlist.evsel(index);
    unmatched_[key(evsel.name(), evsel.unit())].push_back(&evsel);
  }
}

PERFHIST_FUNCTION Evsel& EvselMatcher::match(std::string_view name, std::string_view unit) {
  const auto found = unmatched_.find(key(name, unit));
  if (found == unmatched_.end() || found->second.empty()) {
    Evsel& added = evlist_.add_evsel(name, unit);
    Access::rows(added).traits.has_free_unit = true;
    return added;
  }
  std::deque<Evsel*>& alike = found->second;
  const auto exact = std::ranges::find(alike, unit, &Evsel::unit),
             chosen = exact != alike.end() ? exact : alike.begin();
  Evsel& evsel = **chosen;
  alike.erase(chosen);
  if (const std::int64_t factor = unit_ratio(evsel.unit(), unit);
      factor > 1 && Access::rows(evsel).traits.has_free_unit) {
    std::string finer(unit);
    if (Access::state(evlist_).writer.multiply_periods(Access::rows(evsel), factor))
      Access::unit(evsel).swap(finer);
  }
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

PERFHIST_FUNCTION std::string EvselMatcher::key(std::string_view name, std::string_view unit) const {
  return std::string(name).append(1, '\0').append(units_ == Units::equal ? unit : in_finest_unit(unit).first);
}

}  // namespace PERFHIST_NAMESPACE::detail
