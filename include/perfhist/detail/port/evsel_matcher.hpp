#pragma once
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "perfhist/evlist.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Pairs the events of one profile with the evsels of an evlist. The nth event of a name and unit gets the
/// nth evsel of that name and unit.
class EvselMatcher {
 public:
  explicit EvselMatcher(Evlist& evlist) : evlist_(evlist) {
    for (std::size_t index = 0; index < evlist.nr_evsels(); ++index) {
      Evsel& evsel = evlist.evsel(index);
      unmatched_[key(evsel.name(), evsel.unit())].push_back(&evsel);
    }
  }

  /// Adds an evsel if there is none left to match.
  Evsel& match(std::string_view name, std::string_view unit) {
    const auto found = unmatched_.find(key(name, unit));
    if (found == unmatched_.end() || found->second.empty()) return evlist_.add_evsel(name, unit);
    Evsel& evsel = *found->second.front();
    found->second.pop_front();
    return evsel;
  }

  /// Matches an evsel of another evlist, and copies its traits and group. Call it in the order of that
  /// evlist.
  Evsel& match(const Evsel& source) {
    Evsel& evsel = match(source.name(), source.unit());
    indices_.push_back(evsel.index());
    Access::rows(evsel).traits.include(Access::rows(source).traits);
    if (source.group().leader < indices_.size())
      Access::group(evsel) = {indices_[source.group().leader], source.group().name};
    return evsel;
  }

 private:
  static std::string key(std::string_view name, std::string_view unit) {
    return std::string(name).append(1, '\0').append(unit);
  }

  Evlist& evlist_;
  std::vector<std::uint32_t> indices_;
  std::unordered_map<std::string, std::deque<Evsel*>> unmatched_;
};

}  // namespace PERFHIST_NAMESPACE::detail
