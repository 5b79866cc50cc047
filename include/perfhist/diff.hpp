#pragma once
// Comparing hists. The first side is the baseline.
#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

#include "perfhist/callchain.hpp"
#include "perfhist/detail/snapshot/join_result.hpp"
#include "perfhist/diff_value.hpp"

namespace PERFHIST_NAMESPACE {

/// Paired entries, blocks or streams, with a column for each side. A snapshot that outlives its sides.
/// Entries are numbered in output order, depth first. Indices must be in range.
class Diff {
 public:
  /// An entry of the diff. It must not outlive the `Diff` that it came from.
  struct Item {
    const HistPlace& place() const { return diff->place(index); }
    const DiffValue& value(std::uint32_t side) const { return diff->value(index, side); }

    const Diff* diff = nullptr;
    std::uint32_t index = 0;
  };

  Item operator[](std::uint32_t index) const { return {this, index}; }
  detail::IndexIterator<Diff, Item> begin() const { return {*this, 0}; }
  detail::IndexIterator<Diff, Item> end() const { return {*this, size()}; }

  std::uint32_t size() const { return static_cast<std::uint32_t>(join_.rows.size()); }
  std::uint32_t nr_sides() const { return static_cast<std::uint32_t>(join_.unpaired.size()); }
  const HistPlace& place(std::uint32_t entry) const { return join_.rows[entry].place; }
  const DiffValue& value(std::uint32_t entry, std::uint32_t side) const {
    return join_.rows[entry].values[side];
  }
  const Unpaired& unpaired(std::uint32_t side) const { return join_.unpaired[side]; }

  /// Empty unless it is a diff of hists.
  std::span<const Hists> hists() const { return hists_; }

 private:
  friend struct detail::Access;
  explicit Diff(detail::JoinResult join, std::vector<Hists> hists = {})
      : join_(std::move(join)), hists_(std::move(hists)) {}

  detail::JoinResult join_;
  std::vector<Hists> hists_;
};

/// Pairs the entries of hists that have the same keys, levels and options. To pair builds or runs, make them
/// with `ViewOptions::by_name`. A ratio or a weighted difference is in the finest of their units, and fails
/// if those are not of one kind.
Result<Diff> create_diff(std::span<const Hists* const> given, const DiffOptions& options = {});

inline Result<Diff> create_diff(std::initializer_list<const Hists*> sides, const DiffOptions& options = {}) {
  return create_diff(std::span(sides), options);
}

/// The entry's trees on `side` and in the baseline, as one tree of changes. A node is kept if its share, or
/// that of one below it, changed by the threshold, and siblings descend by the magnitude of the change.
Result<Callchain> create_callchain(const Diff& diff, std::uint32_t entry, std::uint32_t side,
                                   const CallchainOptions& options = {});

}  // namespace PERFHIST_NAMESPACE

#ifndef PERFHIST_COMPILED
#include "perfhist/impl/diff.ipp"
#endif
