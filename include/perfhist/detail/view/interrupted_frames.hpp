#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "perfhist/detail/evlist/evlist_state.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Puts right the frames of a stack that were interrupted and did not call, and those that called the kernel.
///
/// When a sample is added, the first address of each mode counts as exact, and the others as return
/// addresses. Only the name of the next inner frame tells the exceptions, and no name is known that early.
class InterruptedFrames {
 public:
  explicit InterruptedFrames(EvlistState& state) : state_(&state) {}

  /// How much will be looked up of callers. A frame is replaced only if that much of it would change.
  void set_resolution(Resolution resolution) {
    resolution_ = resolution;
    replacements_.clear();
  }

  /// Call it before the stacks of an event.
  void start(const EvselTraits& traits) { traits_ = traits; }

  /// `frames` itself, or a corrected copy that lasts until the next call. Both are leaf first.
  std::span<const LocationId> corrected(std::span<const LocationId> frames) {
    if (resolution_ == Resolution::none || frames.size() < 2) return frames;
    for (std::size_t index = 0; index < frames.size(); ++index) {
      // The kernel walks past signal frames, and the unwinder has read them. So only kernel frames are left.
      if (traits_.is_from_perf && state_->store.tables().locations[frames[index]].mode() != Mode::kernel)
        break;
      const FrameRole role = state_->resolver.role_of(frames[index]);
      if (role != FrameRole::plain) [[unlikely]]
        frames = corrected_at(frames, index, role);
    }
    return frames;
  }

 private:
  std::span<const LocationId> corrected_at(std::span<const LocationId> frames, std::size_t index,
                                           FrameRole role);
  std::span<const LocationId> with(std::span<const LocationId> frames, std::size_t index, LocationId id);

  /// What stands for `id` when the next inner frame has `role`. `is_moved` says that the stack's addresses
  /// are one less than they were recorded, whether or not they were return addresses.
  LocationId replacement(LocationId id, FrameRole role, bool is_moved);

  EvlistState* state_;
  Resolution resolution_ = Resolution::none;
  EvselTraits traits_;
  std::unordered_map<std::uint64_t, LocationId> replacements_;  // By the arguments of `replacement`.
  std::vector<LocationId> copy_;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/view/interrupted_frames.ipp"
#endif
