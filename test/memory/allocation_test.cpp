// Runs each scenario once for each of its allocations, failing that one, and once failing all from it on.
// Each call must succeed or say that memory ran out, and the evlist must still add up. ASan finds what leaks.
#include <perfhist/perfhist.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <string>

#include "failing_allocator.hpp"

namespace {

#define STEP(call) step(call, #call)

bool step(int code, const char* call) {
  if (code == PH_OK || (code == PH_ERR_NOMEM && has_allocation_failed())) return code == PH_OK;
  std::fprintf(stderr, "%s gave %d: %s\n", call, code, ph_last_error());
  std::abort();
}

/// A scenario goes on after a failure for as long as it has its handles, and all are freed at its end.
struct Handles {
  ph_evlist *evlist = nullptr, *other = nullptr;
  ph_evsel* evsel = nullptr;
  ph_hists* hists = nullptr;
  ph_callchain *tree = nullptr, *changes = nullptr;
  ph_evlist_streams* streams = nullptr;
  ph_block_hists* blocks = nullptr;
  ph_diff* diffs[3] = {};
  ph_reader* reader = nullptr;
  ph_replay* replay = nullptr;
  ph_timeline* timeline = nullptr;

  ~Handles() {
    ph_reader__delete(reader);
    ph_replay__delete(replay);
    ph_timeline__delete(timeline);
    for (ph_evlist* list : {evlist, other}) ph_evlist__delete(list);
    ph_hists__delete(hists);
    for (ph_callchain* callchain : {tree, changes}) ph_callchain__delete(callchain);
    ph_evlist_streams__delete(streams);
    ph_block_hists__delete(blocks);
    for (ph_diff* diff : diffs) ph_diff__delete(diff);
  }
};

void check_sums(ph_evlist* evlist) {
  ph_evlist_info info{.sz = sizeof info};
  STEP(ph_evlist__info(evlist, &info));
  for (std::uint32_t index = 0; index < info.nr_evsels; ++index) {
    Handles h;
    ph_evsel_info event{.sz = sizeof event};
    ph_hists_info totals{.sz = sizeof totals};
    STEP(ph_evlist__evsel(evlist, index, &h.evsel));
    STEP(ph_evsel__info(h.evsel, &event));
    const ph_hists_opts opts{.sz = sizeof opts, .sort = "comm,symbol,srcline"};
    STEP(ph_evsel__create_hists(h.evsel, &opts, &h.hists));
    STEP(ph_hists__info(h.hists, &totals));
    for (std::uint32_t entry = 0; entry < totals.nr_entries; ++entry) {
      ph_hist_value value{.sz = sizeof value};
      STEP(ph_hists__value(h.hists, entry, &value));
      event.period -= value.period;
    }
    step(event.period == 0 ? PH_OK : PH_ERR_INTERNAL, "summing the entries");
  }
}

void sweep(const std::string& name, const std::function<void(Handles&)>& scenario,
           const ph_evlist_opts& opts) {
  long count = 0;
  for (bool has_failed = true; has_failed; ++count) {
    for (const bool persistently : {false, true}) {
      Handles h;
      fail_allocation_after(count, persistently);
      if (STEP(ph_evlist__new(&opts, &h.evlist))) scenario(h);
      has_failed = has_allocation_failed();
      fail_allocation_after(-1, false);
      if (h.evlist != nullptr) check_sums(h.evlist);
    }
  }
  std::printf("%s: %ld allocations\n", name.c_str(), count - 1);
}

int discard(void* /*ctx*/, const void* /*bytes*/, std::size_t /*size*/) { return 0; }

/// A sample that failed must not count at all.
bool fill(Handles& h) {
  if (!STEP(ph_evlist__add_evsel(h.evlist, nullptr, &h.evsel))) return false;
  const ph_label label{.sz = sizeof label, .key = "route", .text = "/home"};
  const ph_context context{.sz = sizeof context, .comm = "app", .labels = &label, .nr_labels = 1};
  std::int64_t total = 0;
  for (std::uint64_t number = 1; number < 20; ++number) {  // Enough for indexes to grow.
    const ph_frame frames[] = {{.sz = sizeof *frames, .address = number},
                               {.sz = sizeof *frames, .function = "main", .dso = "/none"}};
    const ph_branch branch{.sz = sizeof branch, .from = number % 3 + 1, .to = 1, .cycles = 2};
    const ph_sample sample{.sz = sizeof sample,
                           .frames = frames,
                           .depth = 2,
                           .context = &context,
                           .branches = &branch,
                           .nr_branches = 1};
    total += STEP(ph_evsel__add_samples(h.evsel, &sample, 1, 0));
  }
  ph_evsel_info info{.sz = sizeof info};
  STEP(ph_evsel__info(h.evsel, &info));
  step(info.count == total ? PH_OK : PH_ERR_INTERNAL, "counting the samples");
  return total > 0;
}

/// An evlist at its cap interns nothing.
void upkeep(Handles& h, bool interns) {
  if (!fill(h)) return;
  const ph_context context{.sz = sizeof context, .comm = "interned"};
  ph_sample sample{.sz = sizeof sample};
  const bool has_ids = interns && STEP(ph_evlist__intern_stack(h.evlist, &sample, &sample.stack_id)) &&
                       STEP(ph_evlist__intern_context(h.evlist, &context, &sample.context_id));
  if (STEP(ph_evlist__new(nullptr, &h.other))) {
    STEP(ph_evlist__merge(h.other, h.evlist));
    for (int round = 0; round < 22; ++round) STEP(ph_evlist__decay(h.evlist));
    STEP(ph_evlist__merge(h.evlist, h.other));
  }
  if (has_ids) STEP(ph_evsel__add_samples(h.evsel, &sample, 1, 0));
  STEP(ph_evlist__reset(h.evlist));
  if (has_ids) STEP(ph_evlist__release(h.evlist, sample.stack_id));
}

void snapshots(Handles& h) {
  if (!fill(h)) return;
  const ph_filter filter{.sz = sizeof filter, .text = "main", .kind = PH_FILTER_SYMBOL_PART};
  const ph_view_opts view{.sz = sizeof view, .flags = PH_VIEW_BY_NAME, .filters = &filter, .nr_filters = 1};
  const ph_hist_entry_ops ops{
      .sz = sizeof ops, .size = 8, .add_row = [](void*, void*, const ph_row*) { return 0; }};
  const ph_hists_opts opts{.sz = sizeof opts,
                           .sort = "label:route,pid,symbol",
                           .view = &view,
                           .ops = &ops,
                           .flags = PH_HISTS_CHILDREN | PH_HISTS_CALLCHAINS | PH_HISTS_HIERARCHY};
  if (STEP(ph_evsel__create_hists(h.evsel, &opts, &h.hists))) {
    const ph_hists* sides[] = {h.hists, h.hists};
    STEP(ph_hists__create_callchain(h.hists, 2, nullptr, &h.tree));
    if (STEP(ph_hists__create_diff(sides, 2, nullptr, &h.diffs[0])))
      STEP(ph_diff__create_callchain(h.diffs[0], 2, 1, nullptr, &h.changes));
  }
  const ph_view_opts histories{.sz = sizeof histories, .table = PH_TABLE_HISTORIES};
  const ph_evsel_streams* streams = nullptr;
  if (STEP(ph_evlist__create_streams(h.evlist, 3, &histories, &h.streams)) &&
      STEP(ph_evlist_streams__entry(h.streams, 0, &streams))) {
    STEP(ph_evsel_streams__create_diff(&streams, 1, &h.diffs[1]));
  }
  if (STEP(ph_evsel__create_block_hists(h.evsel, nullptr, &h.blocks)))
    STEP(ph_block_hists__create_diff(&h.blocks, 1, &h.diffs[2]));
  for (const char* format : {"pprof", "folded", "text", "json"}) {
    const ph_write_opts write{.sz = sizeof write, .format = format};
    STEP(ph_evlist__write(h.evlist, discard, nullptr, &write));
  }
}

/// Whatever fails, the log has as many samples as were added and merged.
void time_log(Handles& h) {
  const ph_evlist_opts logged{.sz = sizeof logged, .flags = PH_EVLIST_TIME_LOG};
  if (!STEP(ph_evlist__add_evsel(h.evlist, nullptr, &h.evsel)) || !STEP(ph_evlist__new(&logged, &h.other)))
    return;
  std::int64_t total = 0;
  for (std::uint64_t time = 1; time < 400; ++time) {  // More than a page.
    const ph_frame frame{.sz = sizeof frame, .function = time < 200 ? "early" : "late"};
    const ph_sample sample{.sz = sizeof sample, .time = time * 1'000'000, .frames = &frame, .depth = 1};
    total += STEP(ph_evsel__add_samples(h.evsel, &sample, 1, 0));
  }
  if (STEP(ph_evlist__merge(h.other, h.evlist)) && STEP(ph_evlist__merge(h.evlist, h.other))) total *= 2;
  STEP(ph_evlist__decay(h.evlist));
  std::uint32_t nr_spikes = 0;
  if (STEP(ph_evsel__create_timeline(h.evsel, nullptr, &h.timeline))) {
    // A search that has failed starts again.
    if (!STEP(ph_timeline__find_spikes(h.timeline, &nr_spikes)))
      STEP(ph_timeline__find_spikes(h.timeline, &nr_spikes));
  }
  const ph_filter window{.sz = sizeof window, .max = INT64_MAX, .kind = PH_FILTER_WINDOW};
  const ph_view_opts view{.sz = sizeof view, .filters = &window, .nr_filters = 1};
  const ph_hists_opts opts{.sz = sizeof opts, .view = &view};
  ph_hists_info info{.sz = sizeof info};
  if (STEP(ph_evsel__create_hists(h.evsel, &opts, &h.hists)) && STEP(ph_hists__info(h.hists, &info)))
    step(info.count == total * info.scale ? PH_OK : PH_ERR_INTERNAL, "counting the logged samples");
}

void waits(Handles& h) {
  const ph_evlist_opts logged{.sz = sizeof logged, .flags = PH_EVLIST_TIME_LOG};
  const ph_evsel_opts spans{.sz = sizeof spans, .flags = PH_EVSEL_SPANS};
  ph_evsel* made = nullptr;
  if (!STEP(ph_evlist__new(&logged, &h.other)) || !STEP(ph_evlist__add_evsel(h.other, &spans, &h.evsel)))
    return;
  for (const std::int32_t tid : {1, 2}) {
    const ph_label labels[] = {{.sz = sizeof *labels, .key = "state", .text = "blocked"},
                               {.sz = sizeof *labels, .key = "waker", .number = 2}};
    ph_context context{.sz = sizeof context};
    context.tid = tid, context.labels = labels, context.nr_labels = tid == 1 ? 2 : 0;
    ph_sample sample{.sz = sizeof sample};
    sample.period = 10 / tid, sample.time = 1, sample.context = &context;
    if (!STEP(ph_evsel__add_samples(h.evsel, &sample, 1, 0))) return;
  }
  STEP(ph_evlist__add_critical_path(h.evlist, h.evsel, nullptr, &made));
  STEP(ph_evlist__add_latency(h.evlist, h.evsel, &made));
}

void pattern(Handles& h) {
  const ph_view_opts view{.sz = sizeof view, .ignore_callees = "^main"};
  if (fill(h)) STEP(ph_evlist__create_streams(h.evlist, 1, &view, &h.streams));
}

void mappings(Handles& h) {
  STEP(ph_evlist__read_mappings(h.evlist, 0));
  STEP(ph_evlist__remove_mappings(h.evlist, 0));
}

void symbols(Handles& h, const char* binary) {
  const ph_mapping mapping{.sz = sizeof mapping, .end = 0x10000, .path = binary};
  const ph_view_opts view{.sz = sizeof view, .flags = PH_VIEW_INLINES, .frame_key = PH_BY_SRCLINE};
  std::uint64_t addresses[32];
  for (std::uint64_t index = 0; index < 32; ++index) addresses[index] = 0x1000 + 16 * index;
  const ph_sample sample{.sz = sizeof sample, .addresses = addresses, .depth = 32};
  if (!STEP(ph_evlist__add_evsel(h.evlist, nullptr, &h.evsel))) return;
  STEP(ph_evlist__add_mapping(h.evlist, &mapping));
  STEP(ph_evsel__add_samples(h.evsel, &sample, 1, 0));
  STEP(ph_evlist__create_streams(h.evlist, 1, &view, &h.streams));
}

void a_repeated_sample_allocates_nothing() {
  Handles h;
  STEP(ph_evlist__new(nullptr, &h.evlist));
  STEP(ph_evlist__add_evsel(h.evlist, nullptr, &h.evsel));
  const std::uint64_t addresses[] = {1, 2, 3};
  const ph_frame frame{.sz = sizeof frame, .function = "a name that is too long to lie in a string itself"};
  const ph_label label{.sz = sizeof label, .key = "route", .text = frame.function};
  const ph_context context{.sz = sizeof context, .comm = frame.function, .labels = &label, .nr_labels = 1};
  ph_sample batch[] = {{.sz = sizeof *batch, .addresses = addresses, .depth = 3},
                       {.sz = sizeof *batch, .frames = &frame, .depth = 1, .context = &context},
                       {.sz = sizeof *batch}};
  STEP(ph_evlist__intern_stack(h.evlist, &batch[1], &batch[2].stack_id));
  STEP(ph_evsel__add_samples(h.evsel, batch, 3, 0));
  fail_allocation_after(0, true);
  const int code = ph_evsel__add_samples(h.evsel, batch, 3, 0);
  fail_allocation_after(-1, false);
  step(code, "adding again");
}

}  // namespace

// Usage: allocation_test binary FILE, or allocation_test profiles SEEDS-FOLDER
int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc != 3) return 2;
  const ph_evlist_opts plain{.sz = sizeof plain}, apart{.sz = sizeof apart, .symfs = argv[2]};
  if (std::string_view(argv[1]) == "binary") {
    sweep("symbols", [&](Handles& h) { symbols(h, argv[2]); }, plain);
    return 0;
  }
  a_repeated_sample_allocates_nothing();
  const ph_evlist_opts capped{.sz = sizeof capped,
                              .symfs = argv[2],
                              .max_bytes = 1,
                              .resolve = [](void*, std::uint32_t depth, ph_frame* frame) {
                                frame->function = depth < 2 ? "named by the host" : nullptr;
                                return 0;
                              }};
  sweep("upkeep", [](Handles& h) { upkeep(h, true); }, apart);
  sweep("a cap", [](Handles& h) { upkeep(h, false); }, capped);
  sweep("snapshots", snapshots, apart);
  sweep("a pattern", pattern, {.sz = sizeof capped, .resolve = capped.resolve});
  sweep("a time log", time_log, {.sz = sizeof plain, .flags = PH_EVLIST_TIME_LOG});
  sweep("a critical path", waits, plain);
  const char* const fields[] = {"flags", "path", nullptr};
  for (const auto& [seed, opts] :
       {std::pair("perf_file/seed5", ph_read_opts{.sz = sizeof(ph_read_opts), .flags = PH_READ_WALL}),
        std::pair("perf_pipe/seed6", ph_read_opts{.sz = sizeof(ph_read_opts), .fields = fields})}) {
    const std::string path = std::filesystem::path(argv[2]) / seed;
    sweep(
        seed, [&path, &how = opts](Handles& h) { STEP(ph_evlist__read(h.evlist, path.c_str(), &how)); },
        plain);
  }
  sweep("mappings", mappings, plain);
  for (const char* seed : {"perf_file/seed0", "perf_file/seed4", "pprof/seed1", "gperftools/seed0",
                           "folded/seed0", "perf_script/seed0", "perf_pipe/seed3"}) {
    const std::string path = std::filesystem::path(argv[2]) / seed;
    std::ifstream file(path, std::ios::binary);
    const std::string bytes(std::istreambuf_iterator<char>(file), {});
    sweep(
        seed,
        [&](Handles& h) {
          STEP(ph_evlist__read_bytes(h.evlist, bytes.data(), bytes.size(), nullptr));
          std::uint64_t nr_left = 0;
          if (STEP(ph_replay__new(h.evlist, path.c_str(), 100, nullptr, &h.replay)))
            STEP(ph_replay__next(h.replay, &nr_left));
          if (!std::string_view(seed).starts_with("perf_pipe") ||
              !STEP(ph_reader__new(h.evlist, nullptr, &h.reader)))
            return;
          STEP(ph_reader__feed(h.reader, bytes.data(), bytes.size()));
          STEP(ph_reader__finish(h.reader));
        },
        apart);
  }
}
