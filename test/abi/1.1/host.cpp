// A host of release 1.1 that uses the public C++ calls that it added. It is never edited: it must build and
// pass with every later release.
#include <perfhist/annotation.hpp>
#include <perfhist/elf_symbolizer.hpp>
#include <perfhist/perfhist.hpp>
#include <perfhist/write.hpp>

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

/// One sample a millisecond for two seconds: in `parse`, but for 200 of them from 1 s on in `rehash`.
void fill(Evsel& evsel) {
  for (std::uint64_t tick = 1; tick <= 2000; ++tick) {
    const Frame frames[] = {
        {.function = tick >= 1000 && tick < 1200 ? "rehash" : "parse", .file = "/no/app.c", .line = 12},
        {.function = "main"}};
    EXPECT(evsel.add({.weight = {1, kMs}, .time = tick * kMs, .context = {.tid = 8}, .frames = frames}).ok());
  }
}

struct Tally {
  double count = 0;
  std::size_t nr_timed = 0, nr_frames = 0;
  std::uint32_t nr_functions = 0;
};

struct TallyOps {
  using Extension = Tally;
  static Status add_row(Tally& tally, const Row& row) {
    tally.count += row.exact_count;
    tally.nr_timed += row.samples.size();
    tally.nr_frames += row.frame_numbers.size();
    return {};
  }
  static bool comes_before(const Tally& a, const Tally& b) { return a.count < b.count; }
  static Nesting<> nesting() { return {.sort = "symbol"}; }
  static Status add_inner(Tally& tally, const ExtendedHists<NoEntryOps::Extension>& inner) {
    tally.nr_functions = inner.hists.size();
    return {};
  }
};

void read_snapshots(Evlist& evlist, Evsel& evsel) {
  const auto threads =
      take(create_hists(evsel, {.sort = "tid", .times = true, .frame_numbers = true}, TallyOps()));
  const Tally& tally = threads.extensions.at(0);
  EXPECT(tally.count == 2000 && tally.nr_timed == 2000 && tally.nr_frames == 4 && tally.nr_functions == 2);

  const Hists all = take(create_hists(evsel, {.sort = "symbol", .order = "max", .callchains = true}));
  const Filter window{.kind = FilterKind::window, .min = 1000 * kMs, .max = 1099 * kMs};
  const Hists slow = take(create_hists(evsel, {.sort = "symbol", .view = {.filters = {window}}}));
  EXPECT(slow.size() == 1 && slow[0].self.count == 100 && all.faded(0).count == 0);
  const Distribution& periods = all.distribution(0);
  EXPECT(periods.min() == kMs && periods.percentile(99) == kMs && periods.buckets().size() == 1);
  std::uint32_t nr_cut = 0;
  for (const auto& node : take(create_callchain(all, 0, {.max_depth = 1})))
    nr_cut += node.is_cut && node.frame().function == "main" ? 1 : 0;
  EXPECT(nr_cut == 1);
  const Diff diff = take(create_diff({&all, &all}));
  for (const auto& pair : diff) EXPECT(pair.value(1).exact_result == 0);
  const EvlistStreams streams = take(create_streams(evlist, 1));
  EXPECT((*streams.begin()->begin())[0].function == "parse");

  const Timeline timeline = take(create_timeline(evsel, {.nr_slices = 2, .max_listed = 1, .max_threads = 2}));
  EXPECT(!find_spikes(timeline).empty());
  const Spike& spike = find_spikes(timeline)[0];
  EXPECT(timeline.threads.at(0).periods[static_cast<std::size_t>(ThreadState::running)][0] == 1000 * kMs);
  EXPECT(spike.start == 1000 * kMs && spike.path.at(spike.cause).function == "rehash");

  const auto open_nothing = [](const FileRequest& request) {
    EXPECT(request.kind == FileKind::source && request.path == "/no/app.c");
    return -1;
  };
  const Annotation annotation =
      take(create_annotation(evsel, {.function = "rehash", .quiet = true, .open_source = open_nothing}));
  const AnnotatedLine& line = annotation.functions.at(0).lines.at(0);
  EXPECT(line.line == 12 && line.self.count == 200 && !line.text && line.doubt == SourceDoubt::none);
}

void add_in_other_ways(Evlist& evlist) {
  Evsel& waits = evlist.add_evsel_of_spans("waits");
  const std::uint64_t stack[] = {0x1120};
  const std::int64_t periods[] = {0, 5};
  const Sample sample{.weight = {1, 2}, .time = 1, .addresses = stack, .has_call_sites = true};
  Ring ring(Ring::kLeastBytes);
  EXPECT(ring.push(sample) == ErrorCode::ok && ring.lose(1, ErrorCode::limit) == ErrorCode::limit);
  EXPECT(ring.drain(waits).ok() && evlist.add_to_evsels(sample, periods).ok());
  evlist.add_lost_samples(2);
  EXPECT(waits.has_spans() && waits.is_logged() && waits.total().period == 7 && evlist.lost_samples() == 3);
  EXPECT(evlist.logged_from() == 0 && evlist.symbol_bytes() == 0 && evlist.nr_descriptors() == 0);

  std::size_t size = 0;
  const auto count = [&](std::string_view bytes) { return (size += bytes.size()) > 0; };
  EXPECT(write_profile(evlist, count, {.info = {.duration = 1}, .addresses = true}).ok());
  EXPECT(size > 0);
}

}  // namespace

int main() {
  const auto cache = take(create_object_cache({.max_descriptors = 4, .guess_functions = true}));
  Evlist evlist({.distributions = true, .time_log = true}, create_cached_symbolizer(cache));
  Evsel& evsel = evlist.add_evsel("cpu-clock", "nanoseconds");
  fill(evsel);
  read_snapshots(evlist, evsel);
  add_in_other_ways(evlist);
}
