#pragma once
#include <cstdint>
#include <span>

#include "perfhist/distribution.hpp"
#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE {

/// A sample of the time log, or the part of it that lies in a window.
struct TimedSample {
  std::uint64_t time = 0;
  Weight weight = {};  ///< Neither scaled nor decayed.
};

/// The samples that share a context and a stack, as entry ops see them. A row lasts for one call of
/// `add_row`, and its texts live as long as the hists.
struct Row {
  std::uint64_t number = 0;  ///< Tells the rows of one hists apart. Calls for one row come together.
  Weight weight = {};        ///< In units of 1/`scale`.
  std::int64_t scale = 1;
  std::uint64_t time = 0;  ///< The start of its bucket, if time is kept.
  Context context = {};
  /// Leaf first, at least one. Lines are looked up unless frames go by function.
  std::span<const Frame> frames = {};
  bool is_self = false;  ///< It counts in the entry's self figures, not only in its children.
  /// `weight` without the rounding of decay, in the same units. Take means from these: after some decays,
  /// `weight.count` of a rare row is far off, or 0.
  double exact_count = 0;
  double exact_period = 0;
  Distribution distribution = {};             ///< Empty unless the evlist keeps distributions.
  std::span<const TimedSample> samples = {};  ///< In no order. Empty without `HistsOptions::times`.
  /// With `HistsOptions::frame_numbers` this is the stack, leaf first, and `frames` has only those that no
  /// earlier call had, which may be none. Frames are numbered from 0 in the order in which they are shown.
  std::span<const std::uint32_t> frame_numbers = {};
};

}  // namespace PERFHIST_NAMESPACE
