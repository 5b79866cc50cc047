#pragma once
#include <algorithm>
#include <compare>
#include <cstdint>
#include <utility>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::read {

/// A record's place in the order of events: by time, and then by where it lies in the input.
struct Moment {
  std::uint64_t time = 0;
  std::uint64_t serial = 0;
  auto operator<=>(const Moment&) const = default;
};

/// A value, and those that it had at earlier moments.
template <typename T>
class History {
 public:
  T& now() { return spans_.back().second; }

  /// The value to change at `time`, which starts as a copy of the present one. Times must not go back.
  T& from(Moment time) {
    if (time > spans_.back().first) spans_.emplace_back(time, T(now()));
    return now();
  }

  const T& at(Moment time) const {
    if (time >= spans_.back().first) return spans_.back().second;
    const auto later = std::upper_bound(spans_.begin(), spans_.end(), time,
                                        [](const Moment& t, const auto& span) { return t < span.first; });
    return (later - 1)->second;
  }

 private:
  std::vector<std::pair<Moment, T>> spans_{1};
};

}  // namespace PERFHIST_NAMESPACE::read
