#pragma once
#include <cstdint>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/evlist/pins.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION InternedId Pins::pin(const Pin& wanted) {
  if (free_ == kNone) {
    slots_.emplace_back();
    free_ = static_cast<std::uint32_t>(slots_.size() - 1);
  }
  const auto [found, is_new] = slot_of_.try_emplace(key(wanted), free_);
  Pin& slot = slots_[found->second];
  if (is_new) {
    free_ = std::exchange(slot, wanted).target;
    slot.generation = next_generation_++;
  }
  ++slot.holders;
  slot.has_callchain |= wanted.has_callchain;
  return InternedId{std::uint64_t{slot.generation} << 32 | (found->second + 1)};
}

PERFHIST_FUNCTION Status Pins::release(InternedId id) {
  if (!is_live(id)) return stale();
  Pin& slot = slots_[slot_index(id)];
  if (--slot.holders > 0) return {};
  slot_of_.erase(key(slot));
  slot.target = std::exchange(free_, slot_index(id));
  ++nr_released_;
  nr_frames_released_ += slot.kind == Kind::frame;
  return {};
}

[[gnu::noinline]] PERFHIST_FUNCTION Status Pins::stale() {
  return {ErrorCode::invalid, "the id was released, is another evlist's, or is of the wrong kind"};
}

PERFHIST_FUNCTION Pins Pins::moved(Importer& importer) const {
  Pins copy = *this;
  copy.slot_of_.clear();
  copy.nr_released_ = 0;
  for (std::uint32_t index = 0; index < slots_.size(); ++index) {
    Pin& slot = copy.slots_[index];
    if (slot.holders == 0) continue;
    slot.target = slot.kind == Kind::stack   ? to_index(importer.stack(slot.stack()))
                  : slot.kind == Kind::frame ? to_index(importer.location(slot.location()))
                                             : to_index(importer.context(slot.context()));
    copy.slot_of_.emplace(key(slot), index);
  }
  return copy;
}

}  // namespace PERFHIST_NAMESPACE::detail
