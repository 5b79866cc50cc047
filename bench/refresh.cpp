// A live profiler's refresh of 100,000 rows, as a ratio to the ingest of those rows in the same run.
#include <benchmark/benchmark.h>

#include <algorithm>

#include <stdexcept>

#include "workload.hpp"

namespace bench {
namespace {

constexpr std::size_t kRows = 100'000, kBatch = 500;
constexpr std::uint32_t kTrees = 50;

/// Returns the time spent in the library alone.
double ingest(ph_evsel* evsel, const std::vector<Stack>& stacks, bool named) {
  double seconds = 0;
  std::vector<ph_sample> samples(kBatch);
  std::vector<std::vector<ph_frame>> frames(kBatch);
  for (std::size_t first = 0; first < stacks.size(); first += kBatch) {
    for (std::size_t i = 0; i < kBatch; ++i) {
      const Stack& stack = stacks[first + i];
      frames[i].resize(named ? stack.size() : 0);
      if (named) std::ranges::transform(stack, frames[i].begin(), named_frame);
      samples[i] = {.sz = sizeof(ph_sample),
                    .addresses = named ? nullptr : stack.data(),
                    .frames = named ? frames[i].data() : nullptr,
                    .depth = stack.size()};
    }
    seconds += cpu_seconds([&] { check(ph_evsel__add_samples(evsel, samples.data(), kBatch, 0)); });
  }
  return seconds;
}

void decay_and_show(const Profile& profile) {
  check(ph_evlist__decay(profile.evlist.get()));
  const ph_hists_opts opts{.sz = sizeof opts, .flags = PH_HISTS_CHILDREN | PH_HISTS_CALLCHAINS};
  const ph_callchain_opts tree_opts{.sz = sizeof tree_opts, .min_percent = 0.5};
  ph_hists* hists = nullptr;
  check(ph_evsel__create_hists(profile.evsel, &opts, &hists));
  for (std::uint32_t entry = 0; entry < kTrees; ++entry) {
    ph_callchain* tree = nullptr;
    check(ph_hists__create_callchain(hists, entry, &tree_opts, &tree));
    ph_callchain__delete(tree);
  }
  ph_hists__delete(hists);
}

/// The first refresh also resolves every location. No row fades within the two.
void refresh(benchmark::State& state, bool named) {
  static const std::vector<Stack> stacks = distinct_stacks(kRows);
  double adding = 0, first = 0, later = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const Profile profile;
    adding += ingest(profile.evsel, stacks, named);
    first += cpu_seconds([&] { decay_and_show(profile); });
    later += cpu_seconds([&] { decay_and_show(profile); });
    ph_evsel_info info{.sz = sizeof info};
    check(ph_evsel__info(profile.evsel, &info));
    if (info.nr_rows != kRows) throw std::logic_error("the refresh did not have all its rows");
  }
  state.counters["ingest_ms"] = {1000 * adding, benchmark::Counter::kAvgIterations};
  state.counters["first_refresh/ingest"] = first / adding;
  state.counters["refresh/ingest"] = later / adding;
}

BENCHMARK_CAPTURE(refresh, addresses, false)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(refresh, named_frames, true)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace bench
