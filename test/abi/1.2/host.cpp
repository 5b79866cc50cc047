// A host of release 1.2 that uses the documented C++ calls that it added. It is never edited: it must build
// and pass with every later release.
#include <perfhist/elf_symbolizer.hpp>
#include <perfhist/frames_at.hpp>
#include <perfhist/heap.hpp>
#include <perfhist/perfhist.hpp>
#include <perfhist/read.hpp>
#include <perfhist/requests.hpp>
#include <perfhist/unwind.hpp>
#include <perfhist/wall.hpp>

#include <cstdio>
#include <cstdlib>

#define EXPECT(...) expect(__VA_ARGS__, __LINE__)

namespace {

using namespace perfhist;

constexpr std::int64_t kMs = 1'000'000;

void expect(bool holds, int line) {
  if (holds) return;
  std::fprintf(stderr, "line %d\n", line);
  std::exit(1);
}

template <typename T>
T take(Result<T> result) {
  EXPECT(result.ok());
  return *std::move(result);
}

void a_heap() {
  const auto heap = take(Heap::create({.interval = 1}));
  const Frame frames[] = {{.function = "leak"}};
  std::uint64_t countdown = 0;
  for (std::uint64_t address = 16; address <= 48; address += 16)
    EXPECT(heap->should_sample(countdown, 10) &&
           heap->add({.address = address, .size = 10}, {.frames = frames}).ok());
  heap->remove(16);
  Evlist evlist;
  EXPECT(heap->report(&evlist).ok());
  EXPECT(evlist.evsel(3).name() == "inuse_space" && evlist.evsel(3).total().period == 20);
}

void requests_and_latency() {
  Evlist evlist({.time_log = true}), derived;
  Evsel& wall = evlist.add_evsel_of_spans("wall");
  const InternedId frames[] = {take(evlist.intern_frame({.function = "serve"}))};
  for (std::uint64_t request = 1; request <= 3; ++request) {
    const std::uint64_t start = request * 10 * kMs;
    const Span spans[] = {{.name = "get", .start = start, .end = start + kMs, .tid = 8, .request = request}};
    EXPECT(wall.add({.weight = {1, kMs}, .time = start, .context = {.tid = 8}, .frame_ids = frames}).ok());
    EXPECT(evlist.add_spans(spans).ok());
  }
  const Requests requests = take(create_requests(evlist));
  EXPECT(requests.groups.size() == 1 && requests.groups[0].count == 3 && requests.groups[0].median == kMs);
  EXPECT(take(add_latency(derived, wall))->total().period == 3 * kMs);
}

}  // namespace

int main() {
  a_heap();
  requests_and_latency();

  Evlist evlist({}, take(create_elf_symbolizer({})));
  std::uint64_t stack[64];
  Sample sample;
  EXPECT(read_mappings(evlist, 0).ok() && unwind_in_place(sample, stack) == ErrorCode::ok);
  EXPECT(frames_at(evlist, sample.addresses[0]).back().function == "main");
}
