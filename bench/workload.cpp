#include "workload.hpp"

#include <malloc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <random>
#include <set>
#include <stdexcept>
#include <string>

namespace bench {
namespace {

constexpr std::size_t kSamples = 100'000;
constexpr std::uint64_t kLayers = 40, kWidth = 100, kFunctions = kLayers * kWidth;
constexpr std::uint64_t kTextStart = 0x5555'0000'0000, kFunctionSize = 256;

using Callees = std::array<std::uint64_t, 3>;

std::uint64_t address_in(std::uint64_t function, std::uint64_t offset) {
  return kTextStart + function * kFunctionSize + offset;
}

// The standard fixes the engine's output but not that of its distributions, hence `%`.
std::vector<Callees> make_call_graph(std::mt19937_64& random) {
  std::vector<Callees> graph(kFunctions - kWidth);
  for (std::uint64_t function = 0; function < graph.size(); ++function) {
    for (std::uint64_t& callee : graph[function]) {
      const std::uint64_t slot = random() % kWidth;
      callee = (function / kWidth + 1) * kWidth + slot * slot / kWidth;
    }
  }
  return graph;
}

Stack walk(const std::vector<Callees>& graph, std::mt19937_64& random) {
  constexpr std::size_t kMinDepth = 8;
  constexpr std::uint64_t kStopOdds = 21, kLeafAddresses = 4;
  Stack stack;
  std::uint64_t function = 0;
  while (function < graph.size() && (stack.size() < kMinDepth || random() % kStopOdds != 0)) {
    const std::uint64_t percentile = random() % 100;
    const std::size_t call = percentile < 90 ? 0 : percentile < 97 ? 1 : 2;
    stack.push_back(address_in(function, 128 + 16 * call));
    function = graph[function][call];
  }
  stack.push_back(address_in(function, 4 * (random() % kLeafAddresses)));
  std::ranges::reverse(stack);
  return stack;
}

}  // namespace

void check(int status) {
  if (status != PH_OK) throw std::runtime_error(ph_last_error());
}

const std::vector<Stack>& service_stacks() {
  static const std::vector<Stack> stacks = [] {
    std::mt19937_64 random(7);
    const std::vector<Callees> graph = make_call_graph(random);
    std::vector<Stack> made(kSamples);
    for (Stack& stack : made) stack = walk(graph, random);
    return made;
  }();
  return stacks;
}

const std::vector<Stack>& recorded_stacks() {
  const char* path = std::getenv("PERFHIST_STACKS");
  if (path == nullptr) return service_stacks();
  static const std::vector<Stack> stacks = [&] {
    std::vector<Stack> read(1);
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
      if (!line.empty()) read.back().push_back(std::stoull(line, nullptr, 16));
      if (line.empty() && !read.back().empty()) read.emplace_back();
    }
    read.pop_back();
    if (read.empty()) throw std::runtime_error(std::string(path) + " has no stacks");
    return read;
  }();
  return stacks;
}

double heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

Profile::Profile(const ph_evlist_opts* opts) {
  ph_evlist* made = nullptr;
  check(ph_evlist__new(opts, &made));
  evlist.reset(made);
  check(ph_evlist__add_evsel(made, nullptr, &evsel));
  const ph_mapping text{.sz = sizeof text, .end = UINT64_MAX, .path = "/opt/service"};
  check(ph_evlist__add_mapping(made, &text));
}

std::vector<Stack> distinct_stacks(std::size_t count) {
  std::mt19937_64 random(7);
  const std::vector<Callees> graph = make_call_graph(random);
  std::set<Stack> seen;
  std::vector<Stack> stacks;
  while (stacks.size() < count) {
    if (const auto [stack, is_new] = seen.insert(walk(graph, random)); is_new) stacks.push_back(*stack);
  }
  return stacks;
}

ph_frame named_frame(std::uint64_t address) {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> made(kFunctions);
    for (std::size_t i = 0; i < made.size(); ++i) made[i] = "service::step_" + std::to_string(i);
    return made;
  }();
  const std::uint64_t offset = address - kTextStart;
  return {.sz = sizeof(ph_frame),
          .function = names[offset / kFunctionSize].c_str(),
          .dso = "service",
          .address = offset};
}

Profile named_profile() {
  Profile profile;
  std::vector<ph_frame> frames;
  for (const Stack& stack : service_stacks()) {
    frames.resize(stack.size());
    std::ranges::transform(stack, frames.begin(), named_frame);
    const ph_sample sample{.sz = sizeof sample, .frames = frames.data(), .depth = frames.size()};
    check(ph_evsel__add_samples(profile.evsel, &sample, 1, 0));
  }
  return profile;
}

}  // namespace bench
