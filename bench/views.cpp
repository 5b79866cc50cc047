// Snapshots of the made-up service: hists, the trees of all their entries, and streams.
#include <benchmark/benchmark.h>

#include "workload.hpp"

namespace bench {
namespace {

using Hists = std::unique_ptr<ph_hists, decltype(&ph_hists__delete)>;

const Profile& profile() {
  static const Profile shared = named_profile();
  return shared;
}

Hists create_hists(ph_evsel* evsel, std::uint32_t flags) {
  const ph_hists_opts opts{.sz = sizeof opts, .flags = flags};
  ph_hists* made = nullptr;
  check(ph_evsel__create_hists(evsel, &opts, &made));
  return {made, ph_hists__delete};
}

std::uint32_t nr_entries(const Hists& hists) {
  ph_hists_info info{.sz = sizeof info};
  check(ph_hists__info(hists.get(), &info));
  return info.nr_entries;
}

void hists(benchmark::State& state, std::uint32_t flags) {
  ph_evsel* evsel = profile().evsel;
  state.counters["entries"] = nr_entries(create_hists(evsel, flags));
  for ([[maybe_unused]] auto iteration : state) create_hists(evsel, flags);
}

void trees(benchmark::State& state, std::uint32_t flags, std::uint32_t mode) {
  const Hists hists = create_hists(profile().evsel, flags | PH_HISTS_CALLCHAINS);
  const ph_callchain_opts opts{.sz = sizeof opts, .min_percent = 0.5, .mode = mode};
  const std::uint32_t entries = nr_entries(hists);
  double nodes = 0;
  for ([[maybe_unused]] auto iteration : state) {
    for (std::uint32_t entry = 0; entry < entries; ++entry) {
      ph_callchain* tree = nullptr;
      check(ph_hists__create_callchain(hists.get(), entry, &opts, &tree));
      nodes += ph_callchain__nr_nodes(tree);
      ph_callchain__delete(tree);
    }
  }
  state.counters["nodes"] = {nodes, benchmark::Counter::kAvgIterations};
}

void streams(benchmark::State& state) {
  ph_evlist* evlist = profile().evlist.get();
  for ([[maybe_unused]] auto iteration : state) {
    ph_evlist_streams* made = nullptr;
    check(ph_evlist__create_streams(evlist, static_cast<std::uint32_t>(state.range(0)), nullptr, &made));
    ph_evlist_streams__delete(made);
  }
}

constexpr auto kUnit = benchmark::kMillisecond;
BENCHMARK_CAPTURE(hists, self, 0)->Unit(kUnit);
BENCHMARK_CAPTURE(hists, children, PH_HISTS_CHILDREN)->Unit(kUnit);
BENCHMARK_CAPTURE(hists, children_callchains, PH_HISTS_CHILDREN | PH_HISTS_CALLCHAINS)->Unit(kUnit);
BENCHMARK_CAPTURE(trees, children_graph, PH_HISTS_CHILDREN, PH_CALLCHAIN_GRAPH)->Unit(kUnit);
BENCHMARK_CAPTURE(trees, self_callee_graph, PH_HISTS_CALLEE, PH_CALLCHAIN_GRAPH)->Unit(kUnit);
BENCHMARK_CAPTURE(trees, self_flat, 0, PH_CALLCHAIN_FLAT)->Unit(kUnit);
BENCHMARK(streams)->Arg(10)->Arg(10'000)->Unit(kUnit);

}  // namespace
}  // namespace bench
