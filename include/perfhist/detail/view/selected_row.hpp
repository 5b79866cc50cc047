#pragma once
#include <span>

#include "perfhist/detail/store/branch_sums.hpp"
#include "perfhist/detail/store/row_extras.hpp"
#include "perfhist/detail/store/tables.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A row as a view sees it.
struct SelectedRow {
  RowId id{};
  ContextId context{};
  Weight weight = {};
  const RowExtras* extras = nullptr;       ///< Of its table, or of the view's windows.
  Stack stack = {};                        ///< As stored.
  LocationId leaf{};                       ///< The sample's own location.
  std::span<const LocationId> chain = {};  ///< Leaf first. May be empty.
  bool chain_is_stored = true;             ///< If not, `chain` lasts only for this visit.
  /// For a history: one for each of the branch ends that `chain` starts with.
  std::span<const FrameSums> sums = {};
  StringId parent = kOtherString;  ///< The innermost function that matches the view's `parent`.
  bool shows_leaf = true;          ///< If not, the row counts only for the children of frames that are shown.

  /// The chain, or if there is none the leaf.
  std::span<const LocationId> path() const { return chain.empty() ? std::span(&leaf, 1) : chain; }
};

}  // namespace PERFHIST_NAMESPACE::detail
