#pragma once
#include <algorithm>
#include <array>
#include <cassert>
#include <cstdint>
#include <span>
#include <vector>

#include "perfhist/detail/snapshot/hists_data.hpp"
#include "perfhist/detail/snapshot/location_marks.hpp"
#include "perfhist/detail/view/selection.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Resolves locations and sorts them into sites, whose locations are alike in every way that one hists shows.
/// For callchains it also fills `HistsData::frames`.
class Sites {
 public:
  /// If `is_sparse`, few of the locations will be asked about.
  Sites(EvlistState& state, HistsData& data, Selection& selection, Resolution resolution, bool is_sparse)
      : state_(state),
        tables_(state.store.tables()),
        data_(data),
        selection_(selection),
        resolution_(resolution) {
    sites_ = is_sparse ? Partition<LocationId>::sparse() : Partition<LocationId>(tables_.locations.size());
    if (data.options.callchains) data.frames = sites_;
    goes_by_function_ = resolution == Resolution::symbol && data.options.view.filters.empty() && !is_sparse;
    for (const BoundKey& key : data.grouping.keys) {
      const auto of_frame = key.definition->of_frame;
      if (of_frame == nullptr) continue;
      keys_.push_back(key.definition);
      goes_by_function_ &= of_frame == keys::dso_value || of_frame == keys::symbol_value;
    }
  }

  /// Of the locations that have been added.
  const Partition<LocationId>& partition() const { return sites_; }

  /// Adds the location if it is new.
  std::uint32_t of(LocationId location) {
    const std::uint32_t site = sites_.class_of(location);
    return site != kNone ? site : add_one(location);
  }

  void add_marked(const LocationMarks& marks) {
    std::array<LocationId, kAtOnce> batch{};
    std::size_t size = 0;
    for (const LocationId location : IdRange<LocationId>{0, tables_.locations.size()}) {
      if (marks.has(location) && sites_.class_of(location) == kNone && !join_its_function(location))
        batch[size++] = location;
      if (size == batch.size()) add({batch.data(), std::exchange(size, 0)});
    }
    add({batch.data(), size});
  }

  /// Call it once all have been added.
  void seal() {
    sites_.seal();
    data_.frames.seal();
  }

 private:
  static constexpr std::size_t kAtOnce = 32;

  Places places() const { return {tables_, data_.naming}; }

  [[gnu::noinline]] std::uint32_t add_one(LocationId location) {
    if (!join_its_function(location)) add({&location, 1});
    return sites_.class_of(location);
  }

  /// Most hists see no more of a location than its function. Then only the first of each needs its keys.
  bool join_its_function(LocationId location) {
    if (!goes_by_function_ || state_.resolver.resolve(location).function == kEmptyString) return false;
    LocationId& first = first_of_function_.extended_to(tables_.symbols[location], kNoId);
    if (first == kNoId) first = location;
    const Location &a = tables_.locations[first], &b = tables_.locations[location];
    if (sites_.class_of(first) == kNone || a.dso() != b.dso() || a.mode() != b.mode() ||
        a.named() != b.named())
      return false;
    if (data_.options.callchains) data_.frames.join(location, first);
    sites_.join(location, first);
    return true;
  }

  /// Takes each step for all the locations, so that their waits for memory overlap.
  void add(std::span<const LocationId> locations) {
    assert(locations.size() <= kAtOnce);
    const auto frame_of = [&](LocationId id) {
      return frame_value(places(), data_.options.view.frame_key, id);
    };
    for (const LocationId location : locations) {
      state_.resolver.resolve(location, resolution_);
      selection_.shows_frame(location);  // A filter may need its name, which a worker must not look up.
      if (data_.options.callchains && locations.size() > 1)
        data_.frames.prefetch(absl::HashOf(frame_of(location)));
    }
    std::array<std::size_t, kAtOnce> hashes;
    for (std::size_t index = 0; index < locations.size(); ++index) {
      std::size_t hash = data_.options.callchains ? data_.frames.classify(locations[index], frame_of) : 0;
      for (const KeyDefinition* key : keys_)
        hash = absl::HashOf(hash, key->of_frame(places(), locations[index]));
      sites_.prefetch(hashes[index] = hash);
    }
    for (std::size_t index = 0; index < locations.size(); ++index)
      sites_.add(locations[index], hashes[index],
                 [&](LocationId other) { return are_alike(other, locations[index]); });
  }

  bool are_alike(LocationId a, LocationId b) {
    return data_.frames.class_of(a) == data_.frames.class_of(b) &&
           tables_.is_inlined(a) == tables_.is_inlined(b) &&
           selection_.shows_frame(a) == selection_.shows_frame(b) &&
           std::ranges::all_of(keys_, [&](const KeyDefinition* key) {
             return key->of_frame(places(), a) == key->of_frame(places(), b);
           });
  }

  EvlistState& state_;
  const Tables& tables_;
  HistsData& data_;
  Selection& selection_;
  Resolution resolution_;
  std::vector<const KeyDefinition*> keys_;  // Those of frames.
  Partition<LocationId> sites_;
  bool goes_by_function_ = false;
  PagedVector<LocationId, SourceId> first_of_function_;
};

}  // namespace PERFHIST_NAMESPACE::detail
