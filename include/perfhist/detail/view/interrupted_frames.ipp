#pragma once
#include <cstddef>
#include <cstdint>
#include <span>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/evlist/code_around.hpp"
#include "perfhist/detail/view/interrupted_frames.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION std::span<const LocationId> InterruptedFrames::corrected_at(
    std::span<const LocationId> frames, std::size_t index, FrameRole role) {
  bool is_moved = false;
  if (role == FrameRole::signal_trampoline) {
    const Location& trampoline = state_->store.tables().locations[frames[index]];
    if (!trampoline.is_return()) {  // Its address is that of the byte before it.
      const std::uint64_t start = trampoline.offset() + 1;
      if (index == 0) return frames;  // A leaf's address is never moved.
      frames =
          with(frames, index, state_->store.intern(Location(trampoline.dso(), start, trampoline.mode())));
      is_moved = traits_.has_moved_callers;
    }
  }
  if (index + 1 == frames.size()) return frames;
  const LocationId outer = frames[index + 1];
  const std::uint64_t key =
      std::uint64_t{to_index(outer)} << 16 | static_cast<std::uint64_t>(role) << 8 | (is_moved ? 1U : 0U);
  auto known = replacements_.find(key);
  if (known == replacements_.end())
    known = replacements_.emplace(key, replacement(outer, role, is_moved)).first;
  return with(frames, index + 1, known->second);
}

PERFHIST_FUNCTION std::span<const LocationId> InterruptedFrames::with(std::span<const LocationId> frames,
                                                                      std::size_t index, LocationId id) {
  if (id == frames[index] || id == kNoId) return frames;
  if (frames.data() != copy_.data()) copy_.assign(frames.begin(), frames.end());
  copy_[index] = id;
  return copy_;
}

PERFHIST_FUNCTION LocationId InterruptedFrames::replacement(LocationId id, FrameRole role, bool is_moved) {
  Resolver& resolver = state_->resolver;
  const Location given = state_->store.tables().locations[id];
  const bool is_system_call = role == FrameRole::system_call_entry;
  if (given.named() != kNoSource) return id;
  if (is_system_call ? given.is_return() || given.mode() != Mode::user : !given.is_return() && !is_moved)
    return id;

  const std::uint64_t offset = given.offset() + (is_moved && !given.is_return() ? 1 : 0);
  if (const Source& symbol = resolver.resolve(id);
      resolution_ < Resolution::line && spans(symbol.start, symbol.size, offset))
    return id;
  if (role != FrameRole::interrupt_entry) {
    // After `execve` or `rt_sigreturn`, or for a handler, a system call returns to other code than made it.
    // A walk by frame pointers skips the code that a signal stopped, and gives that code's return address.
    const CodeAround code(resolver.object_or_none(given.dso()), offset);
    if (is_system_call ? !code.follows_system_call() : !code.is_known() || code.follows_call()) return id;
  }
  return state_->store.intern(Location(given.dso(), offset, given.mode(), kNoSource, is_system_call));
}

}  // namespace PERFHIST_NAMESPACE::detail
