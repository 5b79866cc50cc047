#pragma once
#include <absl/hash/hash.h>

#include <memory>
#include <mutex>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/store/shared_dso.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION SharedDso::SharedDso(Dso dso, std::shared_ptr<Hold> hold)
    : hash_(absl::HashOf(dso.path, dso.name, dso.build_id, dso.base, dso.inode, dso.inode_generation,
                         dso.recorded_at, dso.device, dso.size, dso.changed_at, dso.is_deleted,
                         dso.names_digest)),
      shared_(std::make_shared<Shared>(std::move(dso), std::move(hold))) {}

PERFHIST_FUNCTION std::shared_ptr<Hold> SharedDso::hold() const {
  const std::lock_guard lock(shared_->mutex);
  return shared_->hold;
}

PERFHIST_FUNCTION void SharedDso::learn_from(const SharedDso& other) const {
  if (shared_ == other.shared_) return;
  if (other.latest_pid() != -1) shared_->latest_pid = other.latest_pid();
  if (other.is_build_id_doubtful()) doubt_build_id();
  shared_->hints |= other.shared_->hints;
  std::shared_ptr<Hold> offered = other.hold();
  const std::lock_guard lock(shared_->mutex);
  if (!shared_->hold) shared_->hold = std::move(offered);
}

}  // namespace PERFHIST_NAMESPACE::detail
