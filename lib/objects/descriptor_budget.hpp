#pragma once
#include <sys/resource.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>

#include "perfhist/detail/store/shared_dso.hpp"

namespace PERFHIST_NAMESPACE::objects {

class BinaryCache;

/// A hold that is an open file.
class OpenHold : public detail::Hold {
 public:
  /// Reads what its names need, and closes the file.
  virtual void spill(BinaryCache& cache) = 0;
};

/// Keeps the number of open holds within a budget, by spilling the oldest. Any thread may use it.
class DescriptorBudget {
 public:
  explicit DescriptorBudget(std::size_t most) : most_(most) {}

  /// Call it for a hold that has just opened `descriptor`.
  void admit(const std::shared_ptr<OpenHold>& hold, int descriptor, BinaryCache& cache) {
    // Descriptors are given out lowest first. So a high one means that the host is short of them, perhaps for
    // its many caches.
    rlimit limit{};
    const bool is_scarce =
        ::getrlimit(RLIMIT_NOFILE, &limit) == 0 && static_cast<rlim_t>(descriptor) >= limit.rlim_cur / 2;
    std::shared_ptr<OpenHold> oldest;
    {
      const std::lock_guard lock(mutex_);
      std::erase_if(holds_, [](const auto& each) { return each.expired(); });
      holds_.push_back(hold);
      if (holds_.size() <= most_ && !is_scarce) return;
      oldest = holds_.front().lock();
      holds_.pop_front();
    }
    if (oldest) oldest->spill(cache);
  }

  std::size_t size() const {
    const std::lock_guard lock(mutex_);
    return static_cast<std::size_t>(
        std::count_if(holds_.begin(), holds_.end(), [](const auto& each) { return !each.expired(); }));
  }

 private:
  const std::size_t most_;
  mutable std::mutex mutex_;
  std::deque<std::weak_ptr<OpenHold>> holds_;
};

}  // namespace PERFHIST_NAMESPACE::objects
