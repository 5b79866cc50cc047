#pragma once
#include <algorithm>
#include <atomic>
#include <vector>

#include "perfhist/detail/base/crew.hpp"

namespace PERFHIST_NAMESPACE::report {

using detail::Crew;

/// Calls `use(make(index))` for each index below `count`, in order and on this thread. `make` runs on up to
/// `jobs` threads, a batch at a time, so that few results wait in memory.
template <class Make, class Use>
void in_order(std::size_t count, std::uint32_t jobs, const Make& make, const Use& use) {
  // The first results may be huge, and may make the later ones smaller.
  constexpr std::size_t kFirstBatch = 16, kLargestBatch = 512;
  std::vector<decltype(make(0))> results;
  std::size_t first = 0;
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = 0; (index = next++) < results.size();) results[index] = make(first + index);
  };
  Crew crew(jobs);
  for (std::size_t batch = kFirstBatch; first < count;
       first += batch, batch = std::min(2 * batch, kLargestBatch)) {
    results.clear();
    results.resize(std::min(batch, count - first));
    next = 0;
    for (std::size_t helper = 1; helper < std::min<std::size_t>(jobs, results.size() / 8); ++helper)
      crew.add(work);
    work();
    crew.finish();
    for (auto& result : results) use(result);
  }
}

}  // namespace PERFHIST_NAMESPACE::report
