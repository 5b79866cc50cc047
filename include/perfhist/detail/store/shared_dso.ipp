#pragma once
#include <absl/hash/hash.h>

#include <memory>
#include <mutex>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/store/shared_dso.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION std::size_t hash_of(const Dso& dso) {
  const Identity& file = dso.identity;
  const JitProcess jit = dso.jit.lineage.empty() ? JitProcess() : dso.jit.lineage[0];
  return absl::HashOf(dso.path, dso.name, dso.build_id, dso.base, file.inode, file.generation,
                      file.in_use_at.value_or(0), file.recorded_until.value_or(0),
                      file.contents ? file.contents->modified_at : 0, file.symbols_digest,
                      jit.start_since_boot.value_or(0), jit.started_after.value_or(0));
}

PERFHIST_FUNCTION SharedDso::SharedDso(Dso dso, std::shared_ptr<Hold> hold)
    : hash_(hash_of(dso)), shared_(std::make_shared<Shared>(std::move(dso), std::move(hold))) {}

PERFHIST_FUNCTION std::shared_ptr<Hold> SharedDso::hold() const {
  const std::lock_guard lock(shared_->mutex);
  return shared_->hold;
}

PERFHIST_FUNCTION SharedDso::Layout SharedDso::layout() const {
  const std::lock_guard lock(shared_->mutex);
  return shared_->layout;
}

PERFHIST_FUNCTION void SharedDso::note_layout(const Layout& layout) const {
  const std::lock_guard lock(shared_->mutex);
  if (!shared_->layout.code_offset) shared_->layout.code_offset = layout.code_offset;
  if (!shared_->layout.shift) shared_->layout.shift = layout.shift;
}

PERFHIST_FUNCTION void SharedDso::learn_from(const SharedDso& other) const {
  if (shared_ == other.shared_) return;
  if (other.latest_pid() != -1) shared_->latest_pid = other.latest_pid();
  shared_->hints |= other.shared_->hints;
  note_layout(other.layout());
  std::shared_ptr<Hold> offered = other.hold();
  const std::lock_guard lock(shared_->mutex);
  if (!shared_->hold) shared_->hold = std::move(offered);
}

}  // namespace PERFHIST_NAMESPACE::detail
