// Each target reads any bytes, and then checks that what was kept adds up and can be stored.
#include "arch/x86_64.hpp"
#include "fuzz.hpp"
#include "perfhist/hists.hpp"
#include "perfhist/timeline.hpp"
#include "perfhist/wall.hpp"
#include "perfhist/write.hpp"
#include "read/base/format.hpp"
#include "read/json/trace_events.hpp"

namespace fuzz {
namespace {

using namespace perfhist;

/// Keeps this machine's files out of it.
struct Synthetic final : Symbolizer, detail::ObjectSource {
  struct Code : detail::Object {
    const detail::UnwindRule* find_rule(std::uint64_t offset) override {
      return offset < 256 ? &rule : nullptr;
    }
    detail::UnwindRule rule = arch::x86_64::kFramelessRule;
  };

  std::optional<Symbol> find_symbol(const Dso& /*dso*/, std::uint64_t offset) override {
    return offset % 3 != 0 ? std::optional(Symbol{"function", offset - offset % 256}) : std::nullopt;
  }
  detail::ObjectSource* internal() override { return this; }
  detail::Object& object_of(const detail::SharedDso& /*dso*/) override { return code; }
  void preload(const detail::SharedDso& /*dso*/, detail::Resolution /*resolution*/,
               detail::WorkerPool& /*pool*/) override {}
  std::vector<detail::Warning> take_object_warnings() override { return {}; }

  Code code;
};

void check_sums(Evlist& evlist) {
  for (std::size_t index = 0; index < std::min<std::size_t>(evlist.nr_evsels(), 4); ++index) {
    const Result<Hists> hists = create_hists(evlist.evsel(index), {.children = true});
    require(hists.ok());
    Weight sum;
    for (std::uint32_t entry = 0; entry < hists->size(); ++entry) sum += hists->entry(entry).self;
    require(sum == evlist.evsel(index).total());
    const Result<Timeline> timeline = create_timeline(evlist.evsel(index));
    require(timeline.ok() || timeline.status().code() == ErrorCode::not_kept ||
            timeline.status().code() == ErrorCode::overflow);
    if (!timeline.ok()) continue;
    for (const Spike& spike : find_spikes(*timeline)) require(spike.start <= spike.end);
    Evlist derived;
    for (const auto& made :
         {add_critical_path(derived, evlist.evsel(index)), add_latency(derived, evlist.evsel(index))})
      require(!made.ok() || (*made)->total().period <= evlist.evsel(index).total().period);
  }
  if (evlist.nr_evsels() != 1) return;
  for (const char* format : {"pprof", "otlp"}) {
    std::string stored;
    const auto keep = [&](std::string_view bytes) { return !stored.append(bytes).empty(); };
    require(write_profile(evlist, keep, {.format = format}).ok());
    Evlist back;
    const Status status = read_profile_bytes(back, stored);
    require(status.code() == ErrorCode::limit ||
            (status.ok() && back.evsel(0).total().period == evlist.evsel(0).total().period));
  }
}

ReadOptions options_for(std::string_view bytes) {
  ReadOptions options{.describe = [](const Fact&) { return true; }};
  if (bytes.find("Dtracing") != bytes.npos && bytes.find("sched_waking") == bytes.npos) {
    options.fields = {"call_site", "flags", "path", "pid", "node"};
    options.weight = "bytes";
  } else if (bytes.find("context-switches") != bytes.npos) {
    options.wall = Wall::yes;
  } else {
    options.mem_mode = bytes.size() % 4 == 3;
  }
  return options;
}

void read_as(const read::Format& format, std::string_view bytes) {
  if (!format.recognizes(bytes.substr(0, read::kHeadSize))) return;
  Evlist evlist({.time_log = true}, std::make_unique<Synthetic>());
  read::Destination destination(evlist, options_for(bytes), "input");
  try {
    read::Input input{std::span<const char>(bytes)};
    format.read(input, destination);
  } catch (const read::ReadError& error) {
    require(!error.status.message().empty());
  }
  check_sums(evlist);
}

}  // namespace

void perf_file(const char* bytes, std::size_t size) { read_as(read::kPerfData, {bytes, size}); }
void gperftools(const char* bytes, std::size_t size) { read_as(read::kGperftools, {bytes, size}); }
void folded(const char* bytes, std::size_t size) { read_as(read::kFolded, {bytes, size}); }
void stack_text(const char* bytes, std::size_t size) { read_as(read::kStackText, {bytes, size}); }
void heap_text(const char* bytes, std::size_t size) { read_as(read::kHeapText, {bytes, size}); }
void perf_script(const char* bytes, std::size_t size) { read_as(read::kPerfScript, {bytes, size}); }

void otlp(const char* bytes, std::size_t size) { read_as(read::kOtlp, {bytes, size}); }
void cpuprofile(const char* bytes, std::size_t size) { read_as(read::kCpuProfile, {bytes, size}); }

void trace_events(const char* bytes, std::size_t size) {
  Evlist evlist({.time_log = true, .slowest_requests = 2});
  Evsel& wall = evlist.add_evsel_of_spans("wall");
  require(wall.add({.weight = {1, 1'000'000}, .time = 1, .context = {.tid = 1}}).ok());
  try {
    read::read_trace_events(evlist, {bytes, size}, "trace");
  } catch (const read::ReadError& error) {
    require(!error.status.message().empty());
  }
  require(create_hists(wall, {.sort = "span,label:request.id"})->totals().all.period == 1'000'000);
  const Result<Requests> requests = create_requests(evlist);
  require(requests.ok() || requests.status().code() == ErrorCode::invalid);
}

void pprof(const char* bytes, std::size_t size) {
  read_as(read::kPprof, {bytes, size});
  read_as(read::kGzip, {bytes, size});
  read_as(read::kZstd, {bytes, size});
}

void perf_pipe(const char* bytes, std::size_t size) {
  Evlist evlist({.time_log = true}, std::make_unique<Synthetic>());
  const auto reader = *create_reader(evlist, options_for({bytes, size}));
  const std::size_t step = 1 + size % 97;
  for (std::size_t at = 0; at < size && reader->feed({bytes + at, std::min(step, size - at)}).ok();)
    at += step;
  static_cast<void>(reader->finish());
  check_sums(evlist);
}

}  // namespace fuzz
