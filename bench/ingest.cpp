// Adding raw addresses, one sample a call, beside the least a profiler could do: count stacks in a map.
#include <absl/container/flat_hash_map.h>
#include <benchmark/benchmark.h>

#include "workload.hpp"

namespace bench {
namespace {

class Perfhist {
 public:
  void add(const Stack& stack) const {
    const ph_sample sample{.sz = sizeof sample, .addresses = stack.data(), .depth = stack.size()};
    check(ph_evsel__add_samples(profile_.evsel, &sample, 1, 0));
  }

  [[nodiscard]] std::size_t nr_stacks() const {
    ph_evsel_info info{.sz = sizeof info};
    check(ph_evsel__info(profile_.evsel, &info));
    return info.nr_rows;
  }

 private:
  Profile profile_;
};

class BareMap {
 public:
  void add(const Stack& stack) { ++counts_[stack]; }
  [[nodiscard]] std::size_t nr_stacks() const { return counts_.size(); }

 private:
  absl::flat_hash_map<Stack, std::int64_t> counts_;
};

benchmark::Counter time_per_sample() {
  return {static_cast<double>(service_stacks().size()),
          benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

/// From empty, so that growing and freeing the tables are counted.
template <typename Store>
void ingest_new(benchmark::State& state) {
  const std::vector<Stack>& stacks = service_stacks();
  std::size_t nr_stacks = 0;
  for ([[maybe_unused]] auto iteration : state) {
    Store store;
    for (const Stack& stack : stacks) store.add(stack);
    nr_stacks = store.nr_stacks();
  }
  state.counters["per_sample"] = time_per_sample();
  state.counters["share_new"] = static_cast<double>(nr_stacks) / static_cast<double>(stacks.size());
}

template <typename Store>
void ingest_repeated(benchmark::State& state) {
  const std::vector<Stack>& stacks = service_stacks();
  Store store;
  for (const Stack& stack : stacks) store.add(stack);
  for ([[maybe_unused]] auto iteration : state) {
    for (const Stack& stack : stacks) store.add(stack);
    benchmark::DoNotOptimize(store);
  }
  state.counters["per_sample"] = time_per_sample();
}

BENCHMARK(ingest_new<Perfhist>)->Unit(benchmark::kMillisecond);
BENCHMARK(ingest_new<BareMap>)->Unit(benchmark::kMillisecond);
BENCHMARK(ingest_repeated<Perfhist>)->Unit(benchmark::kMillisecond);
BENCHMARK(ingest_repeated<BareMap>)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace bench
