#pragma once
#include <cstdint>

#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE {

/// An entry's counters. Its key comes from `Hists::key`, and all else through entry ops.
struct HistEntry {
  Weight self = {};
  Weight children = {};  ///< Self included. Without `HistsOptions::children`, the same as self.
  /// The self period, split by the samples' mode.
  std::int64_t period_sys = 0;
  std::int64_t period_us = 0;
  std::int64_t period_guest_sys = 0;
  std::int64_t period_guest_us = 0;

  bool operator==(const HistEntry&) const = default;
};

/// An entry's place in a hierarchy.
struct HistPlace {
  std::uint32_t parent = kNone;
  std::uint32_t level = 0;  ///< 0 at the top.
  std::uint32_t nr_children = 0;
  std::uint32_t nr_descendants = 0;  ///< They are the entries that follow it.
};

}  // namespace PERFHIST_NAMESPACE
