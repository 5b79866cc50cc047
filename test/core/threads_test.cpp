#include <atomic>
#include <chrono>
#include <mutex>
#include <set>
#include <stdexcept>
#include <thread>

#include "fixture.hpp"
#include "perfhist/detail/base/worker_pool.hpp"

using namespace perfhist;

TEST_CASE("nested steps together use no more threads than the outermost may") {
  const unsigned limit = GENERATE(1U, 2U, 3U);
  std::mutex mutex;
  std::set<std::thread::id> seen;
  int nr_calls = 0;
  detail::WorkerPool outer(limit);
  detail::in_parallel(outer.threads(), 4, [&](std::size_t) {
    detail::in_parallel(outer.threads(), 5, [&](std::size_t) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      const std::lock_guard lock(mutex);
      seen.insert(std::this_thread::get_id());
      ++nr_calls;
    });
  });
  CHECK(nr_calls == 20);
  CHECK(seen.size() <= limit);
}

TEST_CASE("a step that borrows workers waits only for its own tasks, and keeps its failure") {
  std::atomic<bool> has_started = false, may_end = false;
  detail::WorkerPool outer(2);
  outer.add([&] {
    has_started = true;
    while (!may_end) std::this_thread::yield();
  });
  while (!has_started) std::this_thread::yield();
  {
    detail::WorkerPool inner(outer.threads());
    inner.add([] { throw std::runtime_error("inner"); });
    CHECK_THROWS_WITH(inner.finish(), "inner");
  }
  may_end = true;
  CHECK_NOTHROW(outer.finish());
}
