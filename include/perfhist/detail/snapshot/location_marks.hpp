#pragma once
#include <atomic>
#include <cstdint>
#include <vector>

#include "perfhist/detail/snapshot/path.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The locations that some chains have. Several threads may mark at once.
class LocationMarks {
 public:
  /// Locations that are made later count as marked.
  explicit LocationMarks(std::size_t nr_locations) : marks_(nr_locations) {}

  /// Marks the chains that `chain_of(index)` gives, from `begin` to before `end`.
  template <typename ChainOf>
  void mark(std::uint32_t begin, std::uint32_t end, const ChainOf& chain_of) {
    for (std::uint32_t index = begin; index < end; ++index) {
      if (index + kPathsAhead < end) prefetch_span<LocationId>(chain_of(index + std::uint32_t{kPathsAhead}));
      for (const LocationId location : chain_of(index)) mark(location);
    }
  }

  void mark(LocationId location) {
    // To write only once keeps a cache line from moving between threads.
    if (!has(location)) marks_[to_index(location)].store(true, std::memory_order_relaxed);
  }

  bool has(LocationId location) const {
    return to_index(location) >= marks_.size() || marks_[to_index(location)].load(std::memory_order_relaxed);
  }

 private:
  std::vector<std::atomic<bool>> marks_;
};

}  // namespace PERFHIST_NAMESPACE::detail
