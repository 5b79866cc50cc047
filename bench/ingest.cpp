// Adding samples, beside the least a profiler could do: count stacks in a map.
#include <absl/container/flat_hash_map.h>
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <utility>

#include "workload.hpp"

namespace bench {
namespace {

ph_sample sample_of(const Stack& stack) {
  return {.sz = sizeof(ph_sample), .addresses = stack.data(), .depth = stack.size()};
}

class Perfhist : public Profile {
 public:
  void add(const Stack& stack) const {
    const ph_sample sample = sample_of(stack);
    check(ph_evsel__add_samples(evsel, &sample, 1, 0));
  }

  [[nodiscard]] std::size_t nr_stacks() const {
    ph_evsel_info info{.sz = sizeof info};
    check(ph_evsel__info(evsel, &info));
    return info.nr_rows;
  }
};

/// Takes 256 samples a call.
class InArrays : public Profile {
 public:
  void add(const Stack& stack) {
    samples_[size_].addresses = stack.data();
    samples_[size_].depth = stack.size();
    if (++size_ == samples_.size())
      check(ph_evsel__add_samples(evsel, samples_.data(), std::exchange(size_, 0), 0));
  }

 private:
  std::vector<ph_sample> samples_{256, {.sz = sizeof(ph_sample)}};
  std::size_t size_ = 0;
};

class BareMap {
 public:
  void add(const Stack& stack) { ++counts_[stack]; }
  [[nodiscard]] std::size_t nr_stacks() const { return counts_.size(); }

 private:
  absl::flat_hash_map<Stack, std::int64_t> counts_;
};

void count_time_per_sample(benchmark::State& state) {
  state.counters["ns"] = {static_cast<double>(recorded_stacks().size()) / 1e9,
                          benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

/// From empty, so that growing and freeing the tables are counted.
template <typename Store>
void ingest_new(benchmark::State& state) {
  const std::vector<Stack>& stacks = recorded_stacks();
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    const double before = heap_bytes();
    state.ResumeTiming();
    Store store;
    for (const Stack& stack : stacks) store.add(stack);
    state.PauseTiming();
    state.counters["bytes"] = (heap_bytes() - before) / static_cast<double>(store.nr_stacks());
    state.ResumeTiming();
  }
  count_time_per_sample(state);
}

template <typename Store>
void ingest_repeated(benchmark::State& state) {
  const std::vector<Stack>& stacks = recorded_stacks();
  Store store;
  for (const Stack& stack : stacks) store.add(stack);
  for ([[maybe_unused]] auto iteration : state) {
    for (const Stack& stack : stacks) store.add(stack);
    benchmark::DoNotOptimize(store);
  }
  count_time_per_sample(state);
}

/// A small host has few stacks, which stay in the cache.
template <typename Store>
void ingest_shallow(benchmark::State& state) {
  constexpr std::size_t kNrStacks = 100, kDepth = 4;
  std::set<Stack> few;
  for (const Stack& stack : recorded_stacks()) {
    if (few.size() < kNrStacks && stack.size() >= kDepth) few.emplace(stack.begin(), stack.begin() + kDepth);
  }
  const std::vector<Stack> stacks(few.begin(), few.end());
  const std::size_t nr_adds = recorded_stacks().size();
  Store store;
  for ([[maybe_unused]] auto iteration : state) {
    for (std::size_t index = 0; index < nr_adds; index += stacks.size()) {
      for (const Stack& stack : stacks) store.add(stack);
    }
    benchmark::DoNotOptimize(store);
  }
  count_time_per_sample(state);
}

/// Only the drains are timed.
void ingest_drained(benchmark::State& state) {
  using Clock = std::chrono::steady_clock;
  const Profile profile;
  ph_ring* ring = nullptr;
  check(ph_ring__new(nullptr, &ring));
  const std::vector<Stack>& stacks = recorded_stacks();
  const auto add_all = [&] {
    std::chrono::duration<double, std::nano> spent{};
    for (std::size_t nr_pushed = 0; const Stack& stack : stacks) {
      const ph_sample sample = sample_of(stack);
      check(ph_ring__push(ring, &sample));
      ++nr_pushed;
      if (nr_pushed % 512 != 0 && nr_pushed != stacks.size()) continue;
      const Clock::time_point start = Clock::now();
      check(ph_ring__drain(ring, profile.evsel));
      spent += Clock::now() - start;
    }
    return spent.count() / static_cast<double>(stacks.size());
  };
  add_all();
  double spent = 0;
  for ([[maybe_unused]] auto iteration : state) spent += add_all();
  state.counters["ns"] = {spent, benchmark::Counter::kAvgIterations};
  ph_ring__delete(ring);
}

void ingest_by_id(benchmark::State& state) {
  const Profile profile;
  std::vector<std::uint64_t> ids;
  for (const Stack& stack : recorded_stacks()) {
    const ph_sample sample = sample_of(stack);
    check(ph_evlist__intern_stack(profile.evlist.get(), &sample, &ids.emplace_back()));
  }
  std::vector<ph_sample> batch(256, {.sz = sizeof(ph_sample)});
  const auto add_all = [&] {
    for (std::size_t first = 0; first < ids.size(); first += batch.size()) {
      const std::size_t size = std::min(batch.size(), ids.size() - first);
      for (std::size_t index = 0; index < size; ++index) batch[index].stack_id = ids[first + index];
      check(ph_evsel__add_samples(profile.evsel, batch.data(), size, 0));
    }
  };
  add_all();
  for ([[maybe_unused]] auto iteration : state) add_all();
  count_time_per_sample(state);
}

/// A host feels the add in which a table grows.
template <typename Store>
void worst_add(benchmark::State& state) {
  using Clock = std::chrono::steady_clock;
  const std::vector<Stack>& stacks = recorded_stacks();
  for ([[maybe_unused]] auto iteration : state) {
    Store store;
    Clock::duration worst{};
    for (const Stack& stack : stacks) {
      const Clock::time_point start = Clock::now();
      store.add(stack);
      worst = std::max(worst, Clock::now() - start);
    }
    state.counters["us"] = std::chrono::duration<double, std::micro>(worst).count();
  }
}

/// The same in CPU time, up to a million distinct stacks, beside the mean add.
void worst_of_a_million(benchmark::State& state) {
  constexpr std::uint64_t kNrStacks = 1'000'000, kAtOnce = 16;  // To read the clock costs more than an add.
  const std::vector<Stack>& stacks = recorded_stacks();
  for ([[maybe_unused]] auto iteration : state) {
    const Perfhist profile;
    double worst = 0, all = 0;
    std::vector<Stack> some(kAtOnce);
    for (std::uint64_t first = 0; first < kNrStacks; first += kAtOnce) {
      for (std::uint64_t number = first; Stack & stack : some) {
        stack = stacks[number % stacks.size()];
        stack.insert(stack.end(), {1 + number % 1000, 1 + number / 1000});
        ++number;
      }
      const double spent = cpu_seconds([&] {
        for (const Stack& stack : some) profile.add(stack);
      });
      worst = std::max(worst, spent);
      all += spent;
    }
    state.counters["worst_us"] = 1e6 * worst;
    state.counters["mean_us"] = 1e6 * all / kNrStacks;
  }
}

void first_streams(benchmark::State& state) {
  std::set<Stack> seen;
  std::vector<Stack> stacks;
  for (const Stack& stack : recorded_stacks()) {
    if (stacks.size() < 100'000 && seen.insert(stack).second) stacks.push_back(stack);
  }
  double adding = 0, finding = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const Perfhist profile;
    ph_evlist_streams* made = nullptr;
    adding += cpu_seconds([&] {
      for (const Stack& stack : stacks) profile.add(stack);
    });
    finding +=
        cpu_seconds([&] { check(ph_evlist__create_streams(profile.evlist.get(), 10, nullptr, &made)); });
    ph_evlist_streams__delete(made);
  }
  state.counters["add_ms"] = {1000 * adding, benchmark::Counter::kAvgIterations};
  state.counters["streams_ms"] = {1000 * finding, benchmark::Counter::kAvgIterations};
}

BENCHMARK(ingest_new<Perfhist>);
BENCHMARK(ingest_new<BareMap>);
BENCHMARK(ingest_repeated<Perfhist>);
BENCHMARK(ingest_repeated<InArrays>);
BENCHMARK(ingest_repeated<BareMap>);
BENCHMARK(ingest_drained);
BENCHMARK(ingest_shallow<InArrays>);
BENCHMARK(ingest_shallow<Perfhist>);
BENCHMARK(ingest_shallow<BareMap>);
BENCHMARK(ingest_by_id);
BENCHMARK(worst_add<Perfhist>);
BENCHMARK(worst_add<BareMap>);
BENCHMARK(worst_of_a_million)->Iterations(1);
BENCHMARK(first_streams);

}  // namespace
}  // namespace bench
