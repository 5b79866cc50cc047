#pragma once
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "analysis/base/errors.hpp"
#include "perfhist/block_diff.hpp"
#include "perfhist/diff.hpp"
#include "perfhist/stream_diff.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// A diff that owns its sides: hists, blocks or streams. The first is the baseline.
template <class Side>
class DiffOf : public Diff {
 public:
  template <class... Options>
  explicit DiffOf(std::vector<Side> sides, const Options&... options)
      : Diff(must(create_diff(addresses_of(sides), options...))), sides_(std::move(sides)) {}

  const Side& side(std::uint32_t index) const { return sides_[index]; }

  /// The largest magnitude of an entry's shares.
  double largest_share(std::uint32_t entry) const {
    double largest = 0;
    for (std::uint32_t side = 0; side < nr_sides(); ++side)
      largest = std::max(largest, std::abs(value(entry, side).share));
    return largest;
  }

  /// The first side that has the entry, and the entry's index in that side.
  std::pair<const Side&, std::uint32_t> source(std::uint32_t entry) const {
    std::uint32_t side = 0;
    while (!value(entry, side).is_present()) ++side;
    return {sides_[side], value(entry, side).index};
  }

 private:
  static std::vector<const Side*> addresses_of(const std::vector<Side>& sides) {
    std::vector<const Side*> addresses;
    for (const Side& side : sides) addresses.push_back(&side);
    return addresses;
  }

  std::vector<Side> sides_;
};

}  // namespace PERFHIST_NAMESPACE::analysis
