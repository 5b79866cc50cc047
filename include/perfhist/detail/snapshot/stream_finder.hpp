#pragma once
#include <absl/hash/hash.h>
#include <absl/types/span.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "perfhist/detail/base/partition.hpp"
#include "perfhist/detail/snapshot/stream_data.hpp"
#include "perfhist/detail/view/keys/frame_key.hpp"
#include "perfhist/detail/view/selection.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Sums the rows of one event by whole path.
class StreamFinder {
 public:
  StreamFinder(EvlistState& state, const Naming& naming, FrameKey key)
      : state_(state), places_{state.store.tables(), naming}, key_(key) {}

  void add(const SelectedRow& row) {
    const std::span<const LocationId> frames =
        row.stack.kind == StackKind::history ? row.chain.first(row.sums.size()) : row.path();
    if (!row.shows_leaf || row.stack.kind == StackKind::stub || frames.empty()) return;
    classes_.resize(frames.size());
    std::transform(frames.begin(), frames.end(), classes_.begin(),
                   [&](LocationId id) { return classify(id); });
    const std::uint32_t id = index_.intern(
        absl::HashOf(absl::MakeConstSpan(classes_)),
        [&](std::uint32_t other) {
          return std::equal(classes_.begin(), classes_.end(), paths_[other].frames.begin(),
                            paths_[other].frames.end(),
                            [&](std::uint32_t a, LocationId b) { return a == frames_.class_of(b); });
        },
        [&] {
          paths_.push_back(
              {row.chain_is_stored && !row.chain.empty() ? frames : keep(frames), {}, sums_.size()});
          sums_.resize(sums_.size() + row.sums.size());
          return static_cast<std::uint32_t>(paths_.size() - 1);
        });
    paths_[id].weight += row.weight;
    for (std::size_t index = 0; index < row.sums.size(); ++index)
      sums_[paths_[id].first_sum + index] += row.sums[index];
  }

  /// Call it after the last `add`. Drops the paths whose rows cancel, and returns how many paths are left.
  std::size_t settle() {
    std::erase_if(paths_, [](const WeightedPath& path) { return path.weight == Weight{}; });
    return paths_.size();
  }

  /// Ties go by the frames from the root, so the order of adding never shows.
  std::span<const WeightedPath> hottest(std::size_t limit) {
    const auto hotter = [&](const WeightedPath& a, const WeightedPath& b) {
      if (magnitude(a.weight.period) != magnitude(b.weight.period)) {
        return magnitude(a.weight.period) > magnitude(b.weight.period);
      }
      const auto [in_a, in_b] = std::mismatch(
          a.frames.rbegin(), a.frames.rend(), b.frames.rbegin(), b.frames.rend(),
          [&](LocationId x, LocationId y) { return frames_.class_of(x) == frames_.class_of(y); });
      if (in_a == a.frames.rend() || in_b == b.frames.rend()) return a.frames.size() < b.frames.size();
      return std::is_lt(compare(places_.tables, KeyOrder::text, value_of(*in_a), value_of(*in_b)));
    };
    const std::size_t kept = std::min(limit, paths_.size());
    std::partial_sort(paths_.begin(), paths_.begin() + static_cast<std::ptrdiff_t>(kept), paths_.end(),
                      hotter);
    return std::span(paths_).first(kept);
  }

  std::vector<BranchStats> branches_of(const WeightedPath& path) const {
    std::vector<BranchStats> branches(sums_.empty() ? 0 : path.frames.size());
    for (std::size_t index = 0; index < branches.size(); ++index)
      branches[index] = sums_[path.first_sum + index].means();
    return branches;
  }

  /// Hands over the paths, with those of `hottest` first, and starts on another event.
  AllPaths take_paths(std::shared_ptr<const StreamNames> names, std::size_t nr_listed) {
    sums_.clear();
    index_ = {};
    return {std::move(names), std::exchange(paths_, {}), std::exchange(copies_, {}), nr_listed};
  }

 private:
  /// Functions go by name, as a stream shows nothing else.
  KeyValue value_of(LocationId location) const {
    KeyValue value = frame_value(places_, key_, location);
    if (key_ == FrameKey::function && !value.unknown) value.number = 0;
    return value;
  }

  std::uint32_t classify(LocationId location) {
    return frames_.classify(location, [&](LocationId id) {
      state_.resolver.resolve(id, resolution_of(key_));
      return value_of(id);
    });
  }

  std::span<const LocationId> keep(std::span<const LocationId> frames) {
    LocationId* copy = copies_[copies_.allocate(frames.size())];
    return {copy, std::copy(frames.begin(), frames.end(), copy)};
  }

  EvlistState& state_;
  Places places_;
  FrameKey key_;
  Partition<LocationId> frames_;
  std::vector<std::uint32_t> classes_;
  std::vector<WeightedPath> paths_;
  std::vector<FrameSums> sums_;
  IdIndex<> index_;
  Arena<LocationId> copies_;
};

}  // namespace PERFHIST_NAMESPACE::detail
