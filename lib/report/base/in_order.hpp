#pragma once
#include <algorithm>
#include <atomic>
#include <csignal>
#include <future>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::report {

/// Blocks all signals for a scope, so that threads which are started in it take none of the host's.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

/// Starts `work` on another thread if `jobs` allows for one, and otherwise leaves it to the future's `get`.
template <class Work>
auto start_beside(std::uint32_t jobs, const Work& work) {
  const SignalsBlocked blocked;
  return jobs > 1 ? std::async(work) : std::async(std::launch::deferred, work);
}

/// Calls `use(make(index))` for each index below `count`, in order and on this thread. `make` runs on up to
/// `jobs` threads, a batch at a time, so that few results wait in memory.
template <class Make, class Use>
void in_order(std::size_t count, std::uint32_t jobs, const Make& make, const Use& use) {
  // The first results may be huge, and may make the later ones smaller.
  constexpr std::size_t kFirstBatch = 16, kLargestBatch = 512;
  for (std::size_t first = 0, batch = kFirstBatch; first < count;
       first += batch, batch = std::min(2 * batch, kLargestBatch)) {
    std::vector<decltype(make(0))> results(std::min(batch, count - first));
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      for (std::size_t index = 0; (index = next++) < results.size();) results[index] = make(first + index);
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < std::min<std::size_t>(jobs, results.size() / 8)) {
      const SignalsBlocked blocked;
      helpers.push_back(std::async(work));
    }
    work();
    for (std::future<void>& helper : helpers) helper.get();
    for (auto& result : results) use(result);
  }
}

}  // namespace PERFHIST_NAMESPACE::report
