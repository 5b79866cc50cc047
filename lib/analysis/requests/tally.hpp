// Where the slow and the usual requests of one name spent their time.
#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::requests {

/// Each is a sum over all requests of its kind.
struct Sums {
  struct Side {
    double time = 0, samples = 0;
  };

  Sums& operator+=(const Sums& other) {
    slow = {slow.time + other.slow.time, slow.samples + other.slow.samples};
    usual = {usual.time + other.usual.time, usual.samples + other.usual.samples};
    return *this;
  }

  Side slow, usual;
};

struct Tally {
  /// A slow request's wait, and where its critical path ends.
  struct Blame {
    std::uint32_t row, last_row;
    std::optional<Waker> ending;
    bool is_guess, has_waker;

    auto operator<=>(const Blame&) const = default;
  };

  struct Part {
    std::uint32_t request, row;
    double time;
  };

  double slow_mean(const Sums& sums) const { return sums.slow.time / nr_slow; }
  double usual_mean(const Sums& sums) const { return sums.usual.time / nr_usual; }
  double extra(const Sums& sums) const { return slow_mean(sums) - usual_mean(sums); }

  double nr_slow = 0, nr_usual = 0;
  Sums durations, between_spans;
  std::vector<std::pair<std::uint32_t, Sums>> rows;  ///< Ascending.
  std::map<Blame, double> blamed;
  std::vector<Part> parts_of_slow;  ///< Those of one request are together.
};

}  // namespace PERFHIST_NAMESPACE::requests
