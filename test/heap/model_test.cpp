// A heap beside a naive model, which copies all that is in use at each new peak.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "perfhist/heap.hpp"
#include "perfhist/hists.hpp"
#include "support/catch.hpp"

namespace {

using namespace perfhist;
using Figures = std::map<std::string, std::int64_t>;
using Events = std::map<std::string, Figures>;

void allocate(Heap& heap, std::uint64_t address, std::uint64_t size, const std::string& function,
              std::uint64_t weight = 0) {
  const Frame frames[] = {{.function = "malloc"}, {.function = function}, {.function = "main"}};
  if (const Status status = heap.add({address, size, weight}, {.frames = frames}); !status.ok())
    FAIL(status.message());
}

Events events_of(Heap& heap, HeapClearing clearing = {}) {
  Evlist evlist;
  REQUIRE(heap.report(&evlist, clearing).ok());
  Events events;
  for (std::size_t index = 0; index < evlist.nr_evsels(); ++index) {
    Figures& figures = events[evlist.evsel(index).name()];
    const Hists hists = *create_hists(evlist.evsel(index), {.sort = "symbol"});
    for (const Hists::Item entry : hists) {
      if (entry.self.period != 0) figures[std::string(entry.key().text)] += entry.self.period;
    }
  }
  return events;
}

std::int64_t sum_of(const Figures& figures) {
  std::int64_t sum = 0;
  for (const auto& [name, figure] : figures) sum += figure;
  return sum;
}

struct NaiveHeap {
  void change(const char* objects, const char* space, const std::string& function, std::int64_t sign,
              std::int64_t size) {
    for (const auto& [event, amount] : {std::pair(objects, sign), {space, sign * size}}) {
      events[event][function] += amount;
      if (events[event][function] == 0) events[event].erase(function);
    }
  }
  void add(std::uint64_t address, std::int64_t size, const std::string& function) {
    remove(address);
    live[address] = {function, size};
    change("alloc_objects", "alloc_space", function, 1, size);
    change("inuse_objects", "inuse_space", function, 1, size);
    if (sum_of(events["inuse_space"]) > sum_of(events["peak_space"]))
      events["peak_space"] = events["inuse_space"];
  }
  void remove(std::uint64_t address) {
    if (const auto block = live.extract(address))
      change("inuse_objects", "inuse_space", block.mapped().first, -1, block.mapped().second);
  }

  std::map<std::uint64_t, std::pair<std::string, std::int64_t>> live;
  Events events = {{"alloc_objects", {}},
                   {"alloc_space", {}},
                   {"inuse_objects", {}},
                   {"inuse_space", {}},
                   {"peak_space", {}}};
};

TEST_CASE("taking every allocation gives the model's five events", "[heap]") {
  const unsigned seed = GENERATE(range(1U, 7U));
  // With a cap, stacks that hold nothing are soon summed in one row, and only that row may differ.
  const bool is_capped = seed % 2 == 0;
  CAPTURE(seed);
  std::mt19937 random(seed);
  const auto heap = *Heap::create({.interval = 1, .max_bytes = is_capped ? 1U << 20 : 0});
  NaiveHeap model;
  bool has_summed = false;
  for (int step = 1; step <= 12000; ++step) {
    const std::uint64_t address = 16 * (1 + random() % 400), other = 16 * (1 + random() % 400);
    if (const auto what = random() % 100; what < 55) {
      const std::string function = "f" + std::to_string(random() % (is_capped ? 100000 : 40));
      const std::int64_t size = random() % 8 == 0 ? 0 : static_cast<std::int64_t>(random() % 1000);
      allocate(*heap, address, static_cast<std::uint64_t>(size), function);
      model.add(address, size, function);
    } else if (what < 90) {
      heap->remove(address);
      model.remove(address);
    } else if (what < 99) {
      auto block = model.live.extract(address);
      REQUIRE(heap->move(address, other) == !block.empty());
      if (block) model.remove(other), model.live[other] = block.mapped();
    } else {
      heap->remove_range(address, 160);
      for (std::uint64_t each = address; each < address + 160; each += 16) model.remove(each);
    }
    if (step % 3000 != 0) continue;
    const HeapClearing clearing{.allocated = step == 6000, .peak = step == 9000};
    Events found = events_of(*heap, clearing);
    for (const auto& [event, figures] : model.events) {
      CAPTURE(step, event);
      has_summed |= found[event].contains("[freed stacks]");
      CHECK(sum_of(found[event]) == sum_of(figures));
      if (!is_capped || !event.starts_with("alloc")) CHECK(found[event] == figures);
    }
    if (clearing.allocated) model.events["alloc_objects"] = model.events["alloc_space"] = {};
    if (clearing.peak) model.events["peak_space"] = model.events["inuse_space"];
  }
  CHECK(has_summed == is_capped);
}

TEST_CASE("over 200 seeds the estimates' mean is within 2% of the truth", "[heap]") {
  constexpr std::uint64_t kInterval = 4096;
  // Each size has about 200 samples in a run, so the mean's standard error is 0.5%. They take turns.
  const std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> size_and_every = {
      {"small", {40, 1}}, {"middle", {3000, 50}}, {"large", {50000, 100}}};
  constexpr std::uint64_t kNrSteps = 20000, kNrSeeds = 200;
  Events sums;
  for (std::uint64_t seed = 1; seed <= kNrSeeds; ++seed) {
    const auto heap = *Heap::create({.interval = kInterval, .seed = seed});
    std::uint64_t countdown = 0, address = 0;
    for (std::uint64_t step = 0; step < kNrSteps; ++step) {
      for (const auto& [name, kind] : size_and_every) {
        if (step % kind.second == 0 && heap->should_sample(countdown, kind.first))
          allocate(*heap, ++address, kind.first, name);
      }
    }
    for (const auto& [event, figures] : events_of(*heap)) {
      for (const auto& [name, figure] : figures) sums[event][name] += figure;
    }
  }
  for (const auto& [name, kind] : size_and_every) {
    CAPTURE(name);
    const auto count =
        static_cast<double>(kNrSeeds * (kNrSteps / kind.second));  // NOLINT(bugprone-integer-division)
    CHECK(std::abs(static_cast<double>(sums["inuse_objects"][name]) / count - 1) < 0.02);
    CHECK(std::abs(static_cast<double>(sums["alloc_space"][name]) / count / static_cast<double>(kind.first) -
                   1) < 0.02);
  }
}

TEST_CASE("a host's own weight is taken as it is, and makes estimates", "[heap]") {
  const auto heap = *Heap::create({.interval = 1});
  Evlist exact, weighed;
  allocate(*heap, 1, 100, "f");
  REQUIRE(heap->report(&exact).ok());
  allocate(*heap, 2, 100, "g", 700);
  REQUIRE(heap->report(&weighed).ok());
  CHECK((!exact.evsel(3).is_estimate() && exact.warnings().empty()));
  CHECK((weighed.evsel(3).is_estimate() && weighed.warning_infos().at(0).code == WarningCode::estimates));
  CHECK(events_of(*heap)["inuse_objects"] == Figures{{"f", 1}, {"g", 7}});
}

TEST_CASE("threads lose no free while the table grows, moves and shrinks", "[heap]") {
  const auto heap = *Heap::create({.interval = 1});
  const auto churn = [&](std::uint64_t first) {
    for (int round = 0; round < 6; ++round) {
      const Frame frame{.function = "churn"};
      for (std::uint64_t at = 0; at < 3000; ++at)
        static_cast<void>(heap->add({first + at * at, 8}, {.frames = {&frame, 1}}));
      for (std::uint64_t at = 1; at < 3000; ++at)
        heap->remove(first + at * at), heap->remove(first + at * at + 1);
    }
  };
  {
    const std::jthread a(churn, std::uint64_t{1} << 32), b(churn, std::uint64_t{2} << 32),
        c(churn, std::uint64_t{3} << 32);
  }
  Events found = events_of(*heap);
  CHECK(found["inuse_objects"] == Figures{{"churn", 3}});
  CHECK(found["alloc_objects"] == Figures{{"churn", 3 * 6 * 3000}});
}

}  // namespace

TEST_CASE("a mark is 0 exactly while nothing that is sampled has it", "[heap]") {
  std::vector<std::uint8_t> marks(HeapOptions::kNrMarks);
  const auto heap = *Heap::create({.interval = 1, .marks = marks.data()});
  const std::uint64_t step = 16 * HeapOptions::kNrMarks;
  for (const std::uint64_t address : {std::uint64_t{32}, 32 + step, std::uint64_t{48}})
    allocate(*heap, address, 8, "f");
  heap->remove(32);
  CHECK(marks[2] != 0);
  heap->remove(32 + step);
  CHECK(heap->move(48, 80));
  CHECK(std::ranges::count(marks, 0) == HeapOptions::kNrMarks - 1);
  CHECK(marks[5] != 0);

  for (std::uint64_t index = 0; index < 300; ++index) allocate(*heap, 16 + index * step, 8, "f");
  for (std::uint64_t index = 1; index < 300; ++index) {
    heap->remove(16 + index * step);
    REQUIRE(marks[1] != 0);
  }
}
