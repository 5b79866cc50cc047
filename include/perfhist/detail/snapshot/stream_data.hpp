#pragma once
#include <memory>
#include <span>
#include <vector>

#include "perfhist/detail/view/keys/frame_key.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// What the streams of one snapshot share.
struct StreamNames {
  Frame frame(LocationId location) const { return shown_frame({tables, naming}, key, location); }

  Tables tables;
  Naming naming;
  FrameKey key;
};

/// A whole path, leaf first, with the summed weight of its rows.
struct WeightedPath {
  std::span<const LocationId> frames;
  Weight weight;
  std::size_t first_sum = 0;  ///< For a branch history.
};

/// Every path of one event. A diff looks here for the paths that only another side lists.
struct AllPaths {
  std::span<const WeightedPath> unlisted() const { return std::span(paths).subspan(nr_listed); }

  std::shared_ptr<const StreamNames> names;
  std::vector<WeightedPath> paths;
  Arena<LocationId> copies;  ///< Holds the frames that are not in the tables of `names`.
  std::size_t nr_listed;
};

}  // namespace PERFHIST_NAMESPACE::detail
