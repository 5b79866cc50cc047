#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "perfhist/diff.hpp"
#include "perfhist/streams.hpp"

namespace PERFHIST_NAMESPACE {

/// Pairs streams whose whole paths are the same. A result is the change of the share. Those of the baseline,
/// which is the first side, come first, in its order. To pair builds, make them with `ViewOptions::by_name`.
inline Result<Diff> create_diff(std::span<const EvselStreams* const> sides) {
  PERFHIST_TRY(detail::Join::check_sides(sides.size()));
  detail::Join join(sides.size());
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (std::uint32_t index = 0; index < sides[side]->streams.size(); ++index) {
      const Stream& stream = sides[side]->streams[index];
      detail::Identity identity;
      for (std::uint32_t frame = 0; frame < stream.nr_frames(); ++frame) identity.add(stream.frame(frame));
      const double share = sides[side]->totals.share(stream.weight().period);
      join.add(join.root(), identity.bytes(), side, {index, stream.weight().period, share}, share);
    }
  }
  for (detail::Join::Node& node : join.nodes()) {
    for (std::size_t side = 1; side < sides.size(); ++side) {
      node.values[side].result = node.values[side].share - node.values[0].share;
    }
  }
  const auto rank = [](const std::vector<DiffValue>& values) {
    std::vector<std::uint32_t> indices(values.size());
    std::transform(values.begin(), values.end(), indices.begin(),
                   [](const DiffValue& value) { return value.index; });
    return indices;
  };
  return detail::Access::make<Diff>(join.list(rank, [](const auto&) { return true; }));
}

}  // namespace PERFHIST_NAMESPACE
