#pragma once
#include <algorithm>
#include <atomic>
#include <vector>

#include "perfhist/detail/base/worker_pool.hpp"

namespace PERFHIST_NAMESPACE::report {

using detail::WorkerPool;

/// Calls `use(make(index))` for each index below `count`, in order and on this thread. `make` runs on up to
/// `jobs` threads, also while `use` does. It stays only a little ahead, so that few results wait in memory.
template <class Make, class Use>
void in_order(std::size_t count, std::uint32_t jobs, const Make& make, const Use& use) {
  // The first results may be huge, and may make the later ones smaller.
  constexpr std::size_t kLeastAhead = 16, kMostAhead = 512, kWorthAThread = 8;
  struct Slot {
    decltype(make(0)) result = {};
    std::atomic<bool> is_made = false;
  };
  std::vector<Slot> slots(std::min(count, kMostAhead));
  WorkerPool pool(static_cast<unsigned>(std::min<std::size_t>(jobs, count / kWorthAThread)));
  for (std::size_t index = 0, nr_asked = 0; index < count; ++index) {
    const std::size_t ahead = pool.has_workers() ? std::clamp(index, kLeastAhead, kMostAhead) : 1;
    for (; nr_asked < std::min(count, index + ahead); ++nr_asked) {
      pool.add([&, wanted = nr_asked] {
        Slot& slot = slots[wanted % slots.size()];
        slot.result = make(wanted);
        slot.is_made = true;
      });
    }
    Slot& slot = slots[index % slots.size()];
    pool.wait_until([&] { return slot.is_made.load(); });
    auto result = std::move(slot.result);
    slot.is_made = false;
    use(result);
  }
}

}  // namespace PERFHIST_NAMESPACE::report
