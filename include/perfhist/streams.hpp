#pragma once
// The hottest whole paths of each event.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "perfhist/branch_stats.hpp"
#include "perfhist/detail/base/index_iterator.hpp"
#include "perfhist/evlist.hpp"
#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE {

namespace detail {
struct AllPaths;
struct StreamNames;
struct WeightedPath;
}  // namespace detail

/// One whole path, whichever threads ran it.
class Stream {
 public:
  const Weight& weight() const { return weight_; }
  std::uint32_t nr_frames() const { return static_cast<std::uint32_t>(frames_.size()); }

  /// Leaf first. Only what the frame key compares is filled in. Its texts live as long as the stream.
  Frame frame(std::uint32_t index) const;

  Frame operator[](std::uint32_t index) const { return frame(index); }
  detail::IndexIterator<Stream, Frame> begin() const { return {*this, 0}; }
  detail::IndexIterator<Stream, Frame> end() const { return {*this, nr_frames()}; }

  /// All zeros unless the stream is a branch history.
  BranchStats branch(std::uint32_t index) const {
    return index < branches_.size() ? branches_[index] : BranchStats{};
  }

  /// Of a branch history: the sum of its sources' mean cycles, each rounded down.
  std::uint64_t cycles() const;

 private:
  friend struct detail::Access;
  Stream(std::shared_ptr<const detail::StreamNames> names, const detail::WeightedPath& path,
         std::vector<BranchStats> branches);

  std::shared_ptr<const detail::StreamNames> names_;
  std::vector<detail::LocationId> frames_;
  std::vector<BranchStats> branches_;
  Weight weight_;
};

/// The streams of one event. A stream's share is `totals.share(stream.weight().period)`.
struct EvselStreams {
  std::string name = {};
  std::string unit = {};
  Totals totals = {};
  std::uint64_t nr_paths = 0;        ///< Distinct paths, of which the streams are the hottest.
  std::vector<Stream> streams = {};  ///< Hottest first; ties go by the frames' names from the root.
  std::shared_ptr<const detail::AllPaths> internal = {};  ///< Not for hosts.

  auto begin() const { return streams.begin(); }
  auto end() const { return streams.end(); }
};

/// A snapshot: it outlives its evlist, and may be read on any thread.
struct EvlistStreams {
  std::vector<EvselStreams> evsels = {};  ///< One for each evsel, in their order, even if it has no samples.

  auto begin() const { return evsels.begin(); }
  auto end() const { return evsels.end(); }
};

/// Finds the `max_streams` hottest paths of each event. This resolves symbols, which is a write.
Result<EvlistStreams> create_streams(Evlist& evlist, std::size_t max_streams, const ViewOptions& view = {});

}  // namespace PERFHIST_NAMESPACE

#ifndef PERFHIST_COMPILED
#include "perfhist/impl/streams.ipp"
#endif
