// The blocks of many functions, one block each.
#include <benchmark/benchmark.h>

#include <string>

#include "workload.hpp"

namespace bench {
namespace {

/// Every 0x100 bytes are a function.
int name_function(void* name, std::uint32_t nesting, ph_frame* frame) {
  if (nesting > 0) return 0;
  frame->function =
      static_cast<std::string*>(name)->assign("f" + std::to_string(frame->address >> 8)).c_str();
  frame->symbol_offset = frame->address & 0xff;
  return 0;
}

/// Both counters are for one function, and include looking up its name.
void blocks_of_functions(benchmark::State& state) {
  const auto nr_functions = static_cast<std::uint64_t>(state.range(0));
  double seconds = 0, bytes = 0;
  for ([[maybe_unused]] auto iteration : state) {
    std::string name;
    const ph_evlist_opts opts{.sz = sizeof opts, .ctx = &name, .resolve = name_function};
    const Profile guest(&opts);
    for (std::uint64_t start = 0x100; start <= nr_functions << 8; start += 0x100) {
      const ph_branch branches[] = {{.sz = sizeof(ph_branch), .from = start + 0x40, .to = 0x10, .cycles = 5},
                                    {.sz = sizeof(ph_branch), .from = 0x20, .to = start}};
      const ph_sample sample{
          .sz = sizeof sample, .addresses = &start, .depth = 1, .branches = branches, .nr_branches = 2};
      check(ph_evsel__add_samples(guest.evsel, &sample, 1, 0));
    }
    ph_block_hists* blocks = nullptr;
    bytes -= heap_bytes();
    seconds += cpu_seconds([&] { check(ph_evsel__create_block_hists(guest.evsel, nullptr, &blocks)); });
    bytes += heap_bytes();
    ph_block_hists__delete(blocks);
  }
  const double all = static_cast<double>(state.iterations()) * static_cast<double>(nr_functions);
  state.counters["ns"] = 1e9 * seconds / all;
  state.counters["bytes"] = bytes / all;
}

BENCHMARK(blocks_of_functions)->Arg(10'000)->Arg(100'000)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace bench
