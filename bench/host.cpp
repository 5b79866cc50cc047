// The calls that a profiler makes beside adding addresses, each beside the least that it could cost.
#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <string>

#include "workload.hpp"

namespace bench {
namespace {

constexpr std::size_t kDepth = 25;

std::uint64_t mixed(std::uint64_t number) {
  for (const std::uint64_t factor : {0x9e3779b97f4a7c15, 0xd6e8feb86659fd93})
    number *= factor, number ^= number >> 32;
  return number;
}

/// The functions of an interpreted program, and stacks of them whose neighbours share their outer frames.
struct Interpreter {
  explicit Interpreter(std::size_t nr_functions) {
    for (std::size_t index = 0; index < nr_functions; ++index) {
      names.push_back("RequestHandler.method_" + std::to_string(index));
      files.push_back("/usr/lib/python3/site-packages/app/module_" + std::to_string(index / 20) + ".py");
    }
  }

  [[nodiscard]] std::size_t function_at(std::uint64_t stack, std::size_t level) const {
    return (mixed((stack >> std::min<std::size_t>(level, 20)) * 32 + level) >> 32) * names.size() >> 32;
  }
  [[nodiscard]] ph_frame frame(std::size_t function) const {
    return {.sz = sizeof(ph_frame),
            .function = names[function].c_str(),
            .file = files[function].c_str(),
            .line = static_cast<std::uint32_t>(function % 500 + 1)};
  }
  [[nodiscard]] std::array<ph_frame, kDepth> frames(std::uint64_t stack) const {
    std::array<ph_frame, kDepth> all;
    for (std::size_t level = 0; level < kDepth; ++level) all[level] = frame(function_at(stack, level));
    return all;
  }

  void add(const Profile& profile, std::uint64_t stack) const {
    const std::array all = frames(stack);
    const ph_sample sample{.sz = sizeof sample, .frames = all.data(), .depth = kDepth};
    check(ph_evsel__add_samples(profile.evsel, &sample, 1, 0));
  }

  /// With `words[function]` for each frame.
  void add(const Profile& profile, std::uint64_t stack, const Stack& words, std::uint32_t flags,
           std::uint64_t time = 0) const {
    std::array<std::uint64_t, kDepth> all;
    for (std::size_t level = 0; level < kDepth; ++level) all[level] = words[function_at(stack, level)];
    const ph_sample sample{
        .sz = sizeof sample, .time = time, .addresses = all.data(), .depth = kDepth, .flags = flags};
    check(ph_evsel__add_samples(profile.evsel, &sample, 1, 0));
  }

  [[nodiscard]] Stack addresses() const {
    Stack all(names.size());
    for (std::size_t index = 0; index < all.size(); ++index) all[index] = 0x400000 + 64 * index;
    return all;
  }

  std::vector<std::string> names, files;
};

void hash_texts(const std::array<ph_frame, kDepth>& frames) {
  for (const ph_frame& frame : frames) {
    for (const char* text : {frame.function, frame.file}) {
      std::uint64_t hash = 0, word = 0;
      for (std::size_t at = 0, size = std::strlen(text); at + sizeof word <= size; at += sizeof word) {
        std::memcpy(&word, text + at, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15;
      }
      benchmark::DoNotOptimize(hash);
    }
  }
}

/// The argument is the number of distinct stacks. All four ways include the time to put a stack together.
void host_frames(benchmark::State& state) {
  constexpr std::uint64_t kNrAdds = 200'000;
  const auto nr_stacks = static_cast<std::uint64_t>(state.range());
  const Interpreter program(5000);
  const Profile named, by_ids, raw;
  const Stack addresses = program.addresses();
  Stack ids(addresses.size());
  for (std::size_t function = 0; function < ids.size(); ++function) {
    const ph_frame frame = program.frame(function);
    check(ph_evlist__intern_frame(by_ids.evlist.get(), &frame, &ids[function]));
  }
  // The ways take turns, and each keeps its best time.
  const auto time = [&](const char* counter, const auto& add) {
    const bool is_first = !state.counters.contains(counter);
    for (std::uint64_t stack = 0; is_first && stack < nr_stacks; ++stack) add(stack);
    const double spent = 1e9 / kNrAdds * cpu_seconds([&] {
                           for (std::uint64_t index = 0; index < kNrAdds; ++index)
                             add(mixed(index) % nr_stacks);
                         });
    state.counters[counter] = is_first ? spent : std::min(spent, state.counters[counter].value);
  };
  for ([[maybe_unused]] auto iteration : state) {
    time("named", [&](std::uint64_t stack) { program.add(named, stack); });
    time("hashed", [&](std::uint64_t stack) { hash_texts(program.frames(stack)); });
    time("ids", [&](std::uint64_t stack) { program.add(by_ids, stack, ids, PH_SAMPLE_FRAME_IDS); });
    time("raw", [&](std::uint64_t stack) { program.add(raw, stack, addresses, 0); });
  }
}

/// A JIT's memory: pages of code with a gap after each.
void host_mappings(benchmark::State& state) {
  constexpr std::size_t kNrMappings = 3000;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE)), size = (2 * kNrMappings + 1) * page;
  char* const memory = static_cast<char*>(mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (memory == MAP_FAILED) throw std::runtime_error("no memory to map");
  for (std::size_t index = 0; index < kNrMappings; ++index) {
    mprotect(memory + (2 * index + 1) * page, page, PROT_READ | PROT_EXEC);
    munmap(memory + 2 * index * page, page);
  }
  std::vector<char> buffer(1 << 16);
  for ([[maybe_unused]] auto iteration : state) {
    state.counters["proc"] = 1e6 * cpu_seconds([&] {
                               const int file = open("/proc/self/maps", O_RDONLY);
                               while (read(file, buffer.data(), buffer.size()) > 0) {
                               }
                               close(file);
                             });
    ph_evlist* made = nullptr;
    check(ph_evlist__new(nullptr, &made));
    const Evlist evlist(made, ph_evlist__delete);
    for (const char* counter : {"first", "unchanged"})
      state.counters[counter] = 1e6 * cpu_seconds([&] { check(ph_evlist__read_mappings(made, 0)); });
  }
  for (std::size_t index = 0; index <= kNrMappings; ++index)
    munmap(memory + std::min(2 * index + 1, 2 * kNrMappings) * page, page);
}

/// A stack that is seen once fades in 21 ticks, so a million are live, and as many fade as are new.
void host_decay(benchmark::State& state) {
  constexpr std::uint64_t kNewInATick = 1'000'000 / 21, kNrTicks = 40;
  const Interpreter program(5000);
  const Stack addresses = program.addresses();
  for ([[maybe_unused]] auto iteration : state) {
    const Profile profile;
    double worst = 0, all = 0;
    for (std::uint64_t tick = 0; tick < 21 + kNrTicks; ++tick) {
      for (std::uint64_t index = 0; index < kNewInATick; ++index)
        program.add(profile, tick * kNewInATick + index, addresses, 0);
      const double spent = cpu_seconds([&] { check(ph_evlist__decay(profile.evlist.get())); });
      if (tick >= 21) worst = std::max(worst, spent), all += spent;
    }
    state.counters["worst"] = 1e3 * worst;
    state.counters["mean"] = 1e3 * all / kNrTicks;
  }
}

/// The argument is the length of the log.
void host_window(benchmark::State& state) {
  const Interpreter program(5000);
  const Stack addresses = program.addresses();
  const ph_evlist_opts logged{.sz = sizeof logged, .flags = PH_EVLIST_TIME_LOG};
  const Profile profile(&logged);
  const auto size = static_cast<std::uint64_t>(state.range());
  for (std::uint64_t index = 0; index < size; ++index)
    program.add(profile, mixed(index) % (size / 4), addresses, 0, 1 + index * 1000);
  const ph_filter last{
      .sz = sizeof last, .min = (state.range() - 100) * 1000, .max = INT64_MAX, .kind = PH_FILTER_WINDOW};
  const ph_view_opts view{.sz = sizeof view, .filters = &last, .nr_filters = 1};
  for ([[maybe_unused]] auto iteration : state) {
    ph_evlist_streams* streams = nullptr;
    check(ph_evlist__create_streams(profile.evlist.get(), 5, &view, &streams));
    ph_evlist_streams__delete(streams);
  }
  state.counters["us"] = {1e-6, benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

/// A request of 1 ms with an id and two labels, in a log of 10 s. Its sample is one of 100 stacks.
void host_spans(benchmark::State& state) {
  constexpr std::uint64_t kAtOnce = 200'000, kMillisecond = 1'000'000;
  const Interpreter program(5000);
  const Stack addresses = program.addresses();
  std::vector<Stack> stacks(100);
  for (std::size_t at = 0; at < stacks.size() * kDepth; ++at)
    stacks[at / kDepth].push_back(addresses[program.function_at(at / kDepth, at % kDepth)]);
  const ph_evlist_opts logged{
      .sz = sizeof logged, .flags = PH_EVLIST_TIME_LOG, .time_log_duration = 10'000 * kMillisecond};
  const Profile profile(&logged);
  double spans = 0, samples = 0;
  std::uint64_t first = 1;
  for ([[maybe_unused]] auto iteration : state) {
    spans += cpu_seconds([&] {
      for (std::uint64_t id = first; id < first + kAtOnce; ++id) {
        const ph_label labels[] = {{sizeof *labels, "endpoint", "/item"},
                                   {sizeof *labels, "user", nullptr, 7}};
        const ph_span span{.sz = sizeof span,
                           .name = "GET",
                           .start = id * kMillisecond,
                           .end = (id + 1) * kMillisecond,
                           .request = id,
                           .labels = labels,
                           .nr_labels = 2};
        check(ph_evlist__add_spans(profile.evlist.get(), &span, 1, 0));
      }
    });
    samples += cpu_seconds([&] {
      for (std::uint64_t id = first; id < first + kAtOnce; ++id) {
        const ph_sample sample{.sz = sizeof sample,
                               .time = id * kMillisecond,
                               .addresses = stacks[mixed(id) % stacks.size()].data(),
                               .depth = kDepth};
        check(ph_evsel__add_samples(profile.evsel, &sample, 1, 0));
      }
    });
    first += kAtOnce;
  }
  state.counters["span"] = {1e9 * spans / kAtOnce, benchmark::Counter::kAvgIterations};
  state.counters["sample"] = {1e9 * samples / kAtOnce, benchmark::Counter::kAvgIterations};
}

void host_entries(benchmark::State& state) {
  constexpr std::uint32_t kNrFunctions = 100'000, kAtOnce = 256;
  const Interpreter program(kNrFunctions);
  const Profile profile;
  for (std::uint64_t stack = 0; stack < std::uint64_t{3} * kNrFunctions; ++stack) program.add(profile, stack);
  const ph_hists_opts opts{.sz = sizeof opts, .flags = PH_HISTS_CHILDREN};
  ph_hists* hists = nullptr;
  check(ph_evsel__create_hists(profile.evsel, &opts, &hists));
  ph_hists_info info{.sz = sizeof info};
  check(ph_hists__info(hists, &info));
  std::vector<ph_hist_value> values(kAtOnce, {.sz = sizeof(ph_hist_value)});
  std::vector<ph_hist_key> keys(std::size_t{kAtOnce} * info.nr_keys, {.sz = sizeof(ph_hist_key)});
  double cells = 0, rows = 0;
  for ([[maybe_unused]] auto iteration : state) {
    cells += cpu_seconds([&] {
      for (std::uint32_t entry = 0; entry < info.nr_entries; ++entry) {
        check(ph_hists__value(hists, entry, values.data()));
        for (std::uint32_t key = 0; key < info.nr_keys; ++key)
          check(ph_hists__key(hists, entry, key, &keys[key]));
      }
    });
    rows += cpu_seconds([&] {
      for (std::uint32_t first = 0; first < info.nr_entries; first += kAtOnce) {
        check(ph_hists__rows(hists, first, std::min(kAtOnce, info.nr_entries - first), values.data(),
                             sizeof values[0], keys.data(), sizeof keys[0]));
      }
    });
  }
  ph_hists__delete(hists);
  state.counters["cells"] = {1e9 * cells / info.nr_entries, benchmark::Counter::kAvgIterations};
  state.counters["rows"] = {1e9 * rows / info.nr_entries, benchmark::Counter::kAvgIterations};
}

BENCHMARK(host_frames)->Arg(100)->Arg(100'000)->Iterations(4);
BENCHMARK(host_mappings)->Iterations(1);
BENCHMARK(host_decay)->Iterations(1);
BENCHMARK(host_window)->Arg(100'000)->Arg(1'000'000)->Iterations(200);
BENCHMARK(host_spans)->Iterations(10);
BENCHMARK(host_entries)->Iterations(10);

}  // namespace
}  // namespace bench
