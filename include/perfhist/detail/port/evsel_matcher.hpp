#pragma once
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "perfhist/evlist.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Pairs the events of one profile with the evsels of an evlist. The nth event of a name and unit gets the
/// nth evsel of that name and unit.
class EvselMatcher {
 public:
  enum class Units : std::uint8_t {
    equal,
    /// Failing that, an evsel whose unit can be converted. It takes the finer of the two, if it can. The
    /// caller converts the periods that it adds.
    of_one_kind
  };

  explicit EvselMatcher(Evlist& evlist, Units units = Units::equal);

  /// Adds an evsel if there is none left to match.
  Evsel& match(std::string_view name, std::string_view unit);

  /// Matches an evsel of another evlist, and copies its traits and group. Call it in the order of that
  /// evlist.
  Evsel& match(const Evsel& source);

 private:
  std::string key(std::string_view name, std::string_view unit) const;

  Evlist& evlist_;
  Units units_;
  std::vector<std::uint32_t> indices_;
  std::unordered_map<std::string, std::deque<Evsel*>> unmatched_;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/port/evsel_matcher.ipp"
#endif
