#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/snapshot/join.hpp"
#include "perfhist/detail/snapshot/stream_data.hpp"
#include "perfhist/detail/view/keys/frame_key.hpp"
#include "perfhist/stream_diff.hpp"

namespace PERFHIST_NAMESPACE {

namespace detail {

/// Looks among the paths that one side does not list for some that other sides do.
class PathSearch {
 public:
  /// `run` will add the period of that path to `period`.
  void want(const Stream& stream, std::int64_t& period) {
    std::vector<std::uint32_t> path;
    for (const Frame& frame : stream) {
      const auto fresh = static_cast<std::uint32_t>(frame_numbers_.size());
      path.push_back(frame_numbers_.try_emplace(PairingKey().add(frame).bytes(), fresh).first->second);
    }
    wanted_.try_emplace(std::move(path), &period);
  }

  void run(const AllPaths& all) {
    if (wanted_.empty()) return;
    std::vector<std::uint32_t> path;
    for (const WeightedPath& candidate : all.unlisted()) {
      path.clear();
      for (const LocationId location : candidate.frames) {
        path.push_back(number_of(*all.names, location));
        if (path.back() == kUnwanted) break;
      }
      if (const auto found = wanted_.find(path); found != wanted_.end())
        *found->second += candidate.weight.period;
    }
  }

 private:
  static constexpr std::uint32_t kUnwanted = kNone - 1;

  std::uint32_t number_of(const StreamNames& names, LocationId location) {
    std::uint32_t& number = by_location_.extended_to(location, kNone);
    if (number != kNone) return number;
    const auto found = frame_numbers_.find(PairingKey().add(names.frame(location)).bytes());
    return number = found != frame_numbers_.end() ? found->second : kUnwanted;
  }

  std::unordered_map<std::string, std::uint32_t> frame_numbers_;  // Of the wanted paths' frames, by identity.
  std::map<std::vector<std::uint32_t>, std::int64_t*> wanted_;
  PagedVector<std::uint32_t, LocationId> by_location_;
};

inline void find_unlisted_periods(Join& join, std::span<const EvselStreams* const> sides, std::size_t side) {
  PathSearch search;
  for (Join::Node& node : join.nodes()) {
    if (node.values[side].is_present()) continue;
    std::size_t other = 0;
    while (!node.values[other].is_present()) ++other;
    search.want(sides[other]->streams[node.values[other].index], node.values[side].period);
  }
  if (sides[side]->internal) search.run(*sides[side]->internal);
}

}  // namespace detail

PERFHIST_FUNCTION Result<Diff> create_diff(std::span<const EvselStreams* const> sides) {
  PERFHIST_TRY(detail::Join::check_sides(sides.size()));
  detail::Join join(sides.size());
  for (std::size_t side = 0; side < sides.size(); ++side) {
    if (sides[0]->internal && sides[side]->internal &&
        sides[0]->internal->names->key != sides[side]->internal->names->key)
      return Status{ErrorCode::invalid, "the sides of a diff must have the same frame key"};
    for (std::uint32_t index = 0; index < sides[side]->streams.size(); ++index) {
      const Stream& stream = sides[side]->streams[index];
      detail::PairingKey identity;
      for (const Frame& frame : stream) identity.add(frame);
      join.add(join.root(), identity.bytes(), side, {index, stream.weight().period},
               sides[side]->totals.share(stream.weight().period));
    }
  }
  for (std::size_t side = 0; side < sides.size(); ++side) {
    detail::find_unlisted_periods(join, sides, side);
    for (detail::Join::Node& node : join.nodes()) {
      DiffValue& value = node.values[side];
      value.share = sides[side]->totals.share(value.period);
      if (side > 0) value.exact_result = value.result = value.share - node.values[0].share;
    }
  }
  const auto rank = [](const std::vector<DiffValue>& values) {
    std::vector<std::uint32_t> indices(values.size());
    std::transform(values.begin(), values.end(), indices.begin(),
                   [](const DiffValue& value) { return value.index; });
    return indices;
  };
  return detail::Access::make<Diff>(join.list(
      rank, [](const auto&) { return true; },
      [](const DiffValue& value) { return !value.is_present() && value.period == 0; }));
}

}  // namespace PERFHIST_NAMESPACE
