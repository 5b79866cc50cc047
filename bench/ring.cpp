// A push from a signal handler, beside the least that a handler could do: count the stack in a small map.
#include <absl/container/flat_hash_map.h>
#include <benchmark/benchmark.h>

#include <array>
#include <chrono>

#include "workload.hpp"

namespace bench {
namespace {

using FixedStack = std::array<std::uint64_t, 32>;

/// Times `add` on 64 stacks in turn. `between` runs after every 1,024, and is not timed.
template <class Add, class Between>
void time_adds(benchmark::State& state, const Add& add, const Between& between) {
  using Clock = std::chrono::steady_clock;
  constexpr std::size_t kRun = 1024;
  std::vector<FixedStack> stacks(64);
  std::uint64_t address = 0x400000;
  for (FixedStack& stack : stacks) {
    for (std::uint64_t& frame : stack) frame = address += 40;
  }
  std::chrono::duration<double, std::nano> spent{};
  for ([[maybe_unused]] auto iteration : state) {
    const Clock::time_point start = Clock::now();
    for (std::size_t index = 0; index < kRun; ++index) add(stacks[index % 64]);
    spent += Clock::now() - start;
    between();
  }
  state.counters["ns"] = {spent.count() / kRun, benchmark::Counter::kAvgIterations};
}

void ring_push(benchmark::State& state) {
  const Profile profile;
  ph_ring* ring = nullptr;
  check(ph_ring__new(nullptr, &ring));
  const auto push = [&](const FixedStack& stack) {
    const ph_sample sample{.sz = sizeof sample, .addresses = stack.data(), .depth = stack.size()};
    check(ph_ring__push(ring, &sample));
  };
  time_adds(state, push, [&] { check(ph_ring__drain(ring, profile.evsel)); });
  ph_ring__delete(ring);
}

void ring_bare_map(benchmark::State& state) {
  absl::flat_hash_map<FixedStack, std::int64_t> counts;
  time_adds(
      state, [&](const FixedStack& stack) { ++counts[stack]; }, [&] { benchmark::DoNotOptimize(counts); });
}

BENCHMARK(ring_push);
BENCHMARK(ring_bare_map);

}  // namespace
}  // namespace bench
