// A host of release 1.0 that uses every public C++ call. It is never edited: it must build and pass with
// every later release.
#include <perfhist/elf_symbolizer.hpp>
#include <perfhist/perfhist.hpp>
#include <perfhist/read.hpp>
#include <perfhist/write.hpp>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>

#define EXPECT(...) expect(__VA_ARGS__, __LINE__)

namespace {

using namespace perfhist;

void expect(bool holds, int line) {
  if (holds) return;
  std::fprintf(stderr, "line %d\n", line);
  std::exit(1);
}

template <typename T>
T take(Result<T> result) {
  EXPECT(result.ok() && result.status().ok());
  return *std::move(result);
}

/// Each 0x100 bytes are a function.
class Names : public Symbolizer {
 public:
  std::optional<Symbol> find_symbol(const Dso& dso, std::uint64_t offset) override {
    EXPECT(dso.kind == DsoKind::anonymous && dso.path == "[code]" && dso.name == dso.path);
    return Symbol{std::array{"main", "parse", "draw"}.at(offset / 0x100), offset / 0x100 * 0x100};
  }
  std::optional<SourceLine> find_line(const Dso& /*dso*/, std::uint64_t offset) override {
    return SourceLine{"app.c", static_cast<std::uint32_t>(offset)};
  }
  std::vector<InlinedCall> find_inlines(const Dso& /*dso*/, std::uint64_t offset) override {
    return offset == 0x220 ? std::vector<InlinedCall>{{"plot", {"app.c", 9}}} : std::vector<InlinedCall>();
  }
  bool names_unmapped() const override { return false; }
  Status check_lines() const override { return {}; }
  std::vector<std::string> take_warnings() override { return {"named by the host"}; }
};

/// main;parse has the period `parse`, and a block of that many cycles. main;draw has the rest of 100.
Status fill(Evlist& evlist, std::uint32_t parse) {
  Evsel& evsel = evlist.add_evsel("cycles", "count");
  PERFHIST_TRY(evlist.add_mapping(Mapping{.start = 0x1000, .end = 0x1300, .path = "[code]", .pid = 7}));
  const std::uint64_t parsing[] = {0x1120, 0x1010}, drawing[] = {0x1220, 0x1020};
  const Branch branches[] = {{0x1118, 0x1120, parse, Branch::kPredicted}, {0x1008, 0x1100}};
  const Label label{.key = "route", .text = "/home"};
  const Context context{.comm = "app", .pid = 7, .tid = 8, .mode = Mode::user, .labels = {&label, 1}};
  const Sample sample{.weight = {1, parse}, .context = context, .addresses = parsing, .branches = branches};
  EXPECT(sample.depth() == 2 && sample.has_callchain());
  PERFHIST_TRY(evsel.add(sample));
  const InternedId stack = take(evlist.intern_stack({.context = context, .addresses = drawing}));
  PERFHIST_TRY(evsel.add(
      {.weight = {1, 100 - parse}, .stack_id = stack, .context_id = take(evlist.intern_context(context))}));
  PERFHIST_TRY(evlist.release(stack));
  const Status stale = evlist.release(stack);
  EXPECT(stale.code() == ErrorCode::invalid && !stale.message().empty());
  evlist.remove_mappings(7);
  return {};
}

Evlist profile_with(std::uint32_t parse) {
  Evlist evlist(
      EvlistOptions{.drop = dimension::cpu, .time_quantum = 0, .max_bytes = 1 << 24, .max_threads = 2},
      std::make_unique<Names>());
  EXPECT(fill(evlist, parse).ok());
  return evlist;
}

struct CountRows {
  using Extension = Weight;
  static Status init(Weight& sum) {
    sum = {};
    return {};
  }
  static Status add_row(Weight& sum, const Row& row) {
    EXPECT(row.context.comm == "app" && row.frames.back().function == "main" && row.scale == 1);
    sum += row.weight;
    return {};
  }
};
static_assert(HistEntryOps<CountRows>);

void read_hists(Evlist& before, Evlist& after) {
  const HistsOptions options{.sort = "sym",
                             .order = "overhead_children",
                             .view = {.filters = {Filter{FilterKind::label, "/home", "route"}},
                                      .by_name = true,
                                      .aliases = {DsoAlias{"[code]", "app"}}},
                             .children = true,
                             .callchains = true,
                             .chain_order = ChainOrder::caller,
                             .hierarchy = false};
  const ExtendedHists<Weight> counted = take(create_hists(before.evsel(0), options, CountRows{}));
  const Hists &hists = counted.hists, other = take(create_hists(after.evsel(0), options));
  const HistEntry entry = hists.entry(0);
  const HistKey key = hists.key(0, 0);
  const HistPlace place = hists.place(0);
  const SortKey sort_key = hists.sort_key(0);
  const Totals& totals = hists.totals();
  EXPECT(hists.size() == 3 && hists.nr_keys() == 1 && hists.nr_levels() == 1 && place.parent == kNone);
  EXPECT(key.text == "main" && entry.children == Weight{2, 100} &&
         entry.children - entry.self == counted.extensions[0]);
  EXPECT(sort_key.type == KeyType::symbol && totals.share(25) == 0.25 &&
         take(find_sort_key("co")).needs == dimension::comm);

  const Callchain tree =
      take(create_callchain(hists, 0, CallchainOptions{.mode = CallchainMode::graph, .min_percent = 50}));
  const CallchainNode& node = tree.nodes().back();
  EXPECT(tree.nodes().size() == 2 && node.total() == node.hit + node.children_hit && node.hit.period == 75);
  EXPECT(tree.frame(1, 0).dso == "app" && tree.branch(1, 0).flags == 0);

  const Diff diff =
      take(create_diff(std::array{&hists, &other}, DiffOptions{.compute = DiffCompute::delta, .order = 1}));
  const DiffValue& value = diff.value(0, 1);
  const Unpaired& unpaired = diff.unpaired(1);
  EXPECT(diff.size() == 3 && diff.nr_sides() == 2 && diff.hists().size() == 2 && diff.place(0).level == 0);
  EXPECT(value.is_present() && value.result == 0.25 && unpaired.only_here == 0);
  EXPECT(take(create_callchain(diff, 0, 1)).nodes()[0].baseline_total == 25);
}

void read_streams(Evlist& evlist) {
  const EvlistStreams all = take(
      create_streams(evlist, 5, ViewOptions{.frame_key = FrameKey::srcline, .inlines = Inlines::expanded}));
  const EvselStreams& streams = all.evsels[0];
  const Stream& drawing = streams.streams[1];
  const Frame inlined = drawing.frame(0);
  EXPECT(streams.nr_paths == 2 && drawing.weight().period == 25 && drawing.nr_frames() == 3);
  EXPECT(inlined.function == "plot" && inlined.inlined && drawing.frame(1).line == 9);
  EXPECT(take(create_diff(std::array{&streams, &streams})).value(0, 1).result == 0);

  const Stream history = take(create_streams(evlist, 1, {.table = Table::histories})).evsels[0].streams[0];
  const BranchStats stats = history.branch(1);
  EXPECT(history.cycles() == 75 && stats.cycles == 75 && (stats.flags & BranchStats::kSource) != 0);
}

void read_blocks(Evlist& before, Evlist& after) {
  const BlockHists blocks = take(create_block_hists(before.evsel(0))),
                   other = take(create_block_hists(after.evsel(0), {}));
  const Block& block = *blocks.blocks[0];
  const BlockHistEntry& function = blocks.functions.extensions[0];
  EXPECT(block.average_cycles() == 75 && block.has_start && block.end.address == 0x118 &&
         function.blocks->hists.size() == 1);
  EXPECT(take(create_diff(std::array{&blocks, &other})).value(0, 1).result == -25);
}

void keep_up(Evlist& evlist, const Evlist& other) {
  const Evsel& evsel = other.evsel(0);
  const EventGroup& group = evsel.group();
  EXPECT(other.nr_evsels() == 1 && other.bytes() > 0 && other.overflowed_samples() == 0 &&
         other.warnings().size() == 1);
  EXPECT(evsel.name() == "cycles" && evsel.unit() == "count" && evsel.index() == 0 && evsel.nr_rows() == 2 &&
         group.leader == kNone);
  EXPECT(evsel.has_callchains() && evsel.has_branches() && evsel.has_cycles() && !evsel.is_unwound() &&
         !evsel.is_default());

  std::string text;
  const Sink sink = [&](std::string_view bytes) { return !text.append(bytes).empty(); };
  EXPECT(merge(evlist, other).ok() && write_profile(evlist, sink, WriteOptions{.format = "folded"}).ok());
  EXPECT(text == "main;draw 75\nmain;parse 125\n" && decay(evlist).ok());
  EXPECT(evlist.evsel(0).total().period == 175 * evlist.scale() && evlist.evsel(0).scale() == evlist.scale());
  reset(evlist);
  EXPECT(magnitude(evlist.evsel(0).total().period) == 0);
}

/// `path` is a perf.data in the pipe layout: two samples a second apart, of periods 10 and 20, and a lost
/// one.
void read_profiles(const char* path) {
  std::ifstream file(path, std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  Evlist evlist({}, take(create_elf_symbolizer(SymbolOptions{.demangle = false}, nullptr)));
  std::size_t nr_facts = 0;
  const ReadOptions early{
      .times = {TimeRange{.end = 1'000'000'000}},
      .progress = [](std::uint64_t, std::uint64_t) { return true; },
      .describe = [&](const Fact& fact) { return (nr_facts += fact.kind == Fact::Kind::header) > 0; }};
  EXPECT(read_mappings(evlist, 0).ok() && read_profile(evlist, path).ok() && evlist.lost_samples() == 1);
  EXPECT(read_profile_bytes(evlist, bytes, early).ok() && nr_facts > 0);
  const std::unique_ptr<Reader> reader = take(create_reader(evlist));
  EXPECT(reader->feed(bytes).ok() && reader->finish().ok());
  const std::unique_ptr<Replay> replay = take(create_replay(evlist, path, 1'000'000'000));
  EXPECT(replay->next().ok() && replay->nr_windows_left() == 1 &&
         evlist.evsel(0).total().period == 30 + 10 + 30 + 10);
}

static_assert(kMaxStackDepth >= 65535 && kMaxNameLength >= 1 << 20 && kMaxLabels >= 1024 &&
              kMaxBranches >= 1024);

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  EXPECT(argc == 2);
  Evlist before = profile_with(75), after = profile_with(50);
  read_hists(before, after);
  read_streams(before);
  read_blocks(before, after);
  keep_up(before, after);
  read_profiles(argv[1]);
}
