// The core as a C++ host uses it, with nothing but Abseil linked.
#include <map>
#include <random>
#include <set>

#include "perfhist/callchain.hpp"
#include "perfhist/detail/store/maps.hpp"
#include "perfhist/hist_entry_ops.hpp"
#include "perfhist/streams.hpp"
#include "support/catch.hpp"

using namespace perfhist;

namespace {

void add(Evsel& evsel, std::initializer_list<const char*> root_first, std::int64_t period,
         Context context = {}) {
  std::vector<Frame> frames;
  for (const char* name : root_first) frames.insert(frames.begin(), {.function = name});
  REQUIRE(evsel.add({.weight = {1, period}, .context = context, .frames = frames}).ok());
}

struct CpuSets {
  using Extension = std::set<int>;
  static Status add_row(Extension& cpus, const Row& row) {
    cpus.insert(row.context.cpu);
    return {};
  }
};

/// Names each 256 bytes of an object after their number.
struct PageSymbolizer : Symbolizer {
  explicit PageSymbolizer(int& calls) : calls(calls) {}
  std::optional<Symbol> find_symbol(const Dso& dso, std::uint64_t offset) override {
    ++calls;
    name = dso.name + "_" + std::to_string(offset / 256);
    return Symbol{name, offset / 256 * 256};
  }
  int& calls;
  std::string name;
};

}  // namespace

TEST_CASE("entry ops give each entry the rows that count in it") {
  Evlist evlist;
  Evsel& evsel = evlist.add_evsel("cycles");
  add(evsel, {"main", "a"}, 5, {.cpu = 1});
  add(evsel, {"main", "b"}, 3, {.cpu = 2});
  const auto extended = create_hists(evsel, {.sort = "sym", .children = true}, CpuSets{});
  REQUIRE(extended.ok());
  CHECK(extended->hists.key(0, 0).text == "main");
  CHECK(extended->extensions == std::vector<std::set<int>>{{1, 2}, {1}, {2}});
}

TEST_CASE("snapshots outlive the evlist and do not see later samples") {
  auto evlist = std::make_unique<Evlist>();
  Evsel& evsel = evlist->add_evsel("cycles");
  add(evsel, {"main", "a"}, 5);
  const Result<Hists> hists = create_hists(evsel, {.sort = "sym", .callchains = true});
  const Result<EvlistStreams> streams = create_streams(*evlist, 5);
  add(evsel, {"main", "a"}, 100);
  evlist.reset();

  const Result<Callchain> tree = create_callchain(*hists, 0);
  CHECK(tree->nodes()[0].hit == Weight{1, 5});
  CHECK(tree->frame(0, 0).function == "main");
  CHECK(streams->evsels[0].streams[0].weight() == Weight{1, 5});
  CHECK(streams->evsels[0].streams[0].frame(0).function == "a");
}

TEST_CASE("a place is resolved once, whichever process maps it and wherever") {
  int calls = 0;
  Evlist evlist({}, std::make_unique<PageSymbolizer>(calls));
  Evsel& evsel = evlist.add_evsel("cycles");
  for (const int pid : {1, 2}) {
    const std::uint64_t start = 0x10000 * static_cast<std::uint64_t>(pid);
    REQUIRE(evlist.add_mapping({start, start + 0x1000, 0x200, "/bin/app", "", pid}).ok());
    const std::uint64_t address = start + 0x110;
    REQUIRE(evsel.add({.context = {.pid = pid}, .addresses = {&address, 1}}).ok());
  }
  CHECK(create_hists(evsel, {.sort = "dso"})->size() == 1);
  CHECK(calls == 0);
  for (int round = 0; round < 2; ++round)
    CHECK(create_hists(evsel, {.sort = "sym"})->key(0, 0).text == "app_3");
  CHECK(calls == 1);
}

TEST_CASE("maps agree with a table of every address, and a copy keeps its past") {
  constexpr std::uint64_t kSize = 200;
  std::mt19937_64 random(GENERATE(1U, 2U, 3U));
  const detail::SharedDso dso{Dso{}};
  std::vector<std::pair<detail::Maps, std::vector<std::uint64_t>>> versions{
      {{}, std::vector<std::uint64_t>(kSize)}};
  for (std::uint64_t bias = 1; bias < 150; ++bias) {
    auto [maps, model] = versions[random() % 8 == 0 ? random() % versions.size() : versions.size() - 1];
    const std::uint64_t start = random() % kSize;
    const std::uint64_t end = std::min(kSize, start + 1 + random() % (bias % 10 == 0 ? 100 : 8));
    maps.insert({start, end, bias, dso});
    for (std::uint64_t address = start; address < end; ++address) model[address] = bias;
    versions.emplace_back(maps, model);
  }
  for (const auto& [maps, model] : versions) {
    std::vector<std::uint64_t> found;
    for (std::uint64_t address = 0; address < kSize; ++address) {
      found.push_back(maps.find(address) != nullptr ? maps.find(address)->bias : 0);
    }
    REQUIRE(found == model);
  }
}

TEST_CASE("a process is named after its main thread, or else its latest") {
  Evlist evlist;
  Evsel& evsel = evlist.add_evsel("cycles");
  REQUIRE(evsel.add({.time = 2, .context = {"new", 10, 11}}).ok());
  REQUIRE(evsel.add({.time = 1, .context = {"old", 10, 12}}).ok());
  CHECK(create_hists(evsel, {.sort = "tgid"})->key(0, 0).text == "new");
  REQUIRE(evsel.add({.time = 0, .context = {"main", 10, 10}}).ok());
  CHECK(create_hists(evsel, {.sort = "tgid"})->key(0, 0).text == "main");
}

TEST_CASE("a path that cancels across threads is no stream, and an endless pattern is refused") {
  Evlist evlist;
  Evsel& evsel = evlist.add_evsel("heap");
  const Frame frame{.function = "buffer"};
  REQUIRE(evsel.add({.weight = {1, 64}, .context = {.tid = 1}, .frames = {&frame, 1}}).ok());
  REQUIRE(evsel.add({.weight = {-1, -64}, .context = {.tid = 2}, .frames = {&frame, 1}}).ok());
  CHECK(create_streams(evlist, 5)->evsels[0].nr_paths == 0);
  const ViewOptions view{.exclude_other = true, .parent = std::string(30000, '(')};
  CHECK(create_streams(evlist, 5, view).status().code() == ErrorCode::limit);
}
