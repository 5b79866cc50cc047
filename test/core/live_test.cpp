// Filters and decay, with figures that can be checked by hand.
#include <cmath>
#include <map>

#include "perfhist/callchain.hpp"
#include "perfhist/decay.hpp"
#include "perfhist/merge.hpp"
#include "support/catch.hpp"

using namespace perfhist;

namespace {

void add_samples(Evsel& evsel, const std::vector<std::string>& leaf_first, std::int64_t count,
                 Context context = {}) {
  std::vector<Frame> frames(leaf_first.size());
  for (std::size_t i = 0; i < frames.size(); ++i) frames[i].function = leaf_first[i];
  REQUIRE(evsel.add({.weight = {count, count}, .context = context, .frames = frames}).ok());
}

/// Each entry's name and percentage, after a ">" for each level above it. A level has one key.
std::string shares(Evsel& evsel, const HistsOptions& options) {
  const Result<Hists> hists = create_hists(evsel, options);
  REQUIRE(hists.ok());
  std::string text;
  for (std::uint32_t i = 0; i < hists->size(); ++i) {
    const std::uint32_t level = hists->place(i).level;
    text.append(level, '>').append(hists->key(i, level).text).append("=");
    text += std::to_string(std::lround(100 * hists->totals().share(hists->entry(i).self.period))) + " ";
  }
  return text;
}

}  // namespace

TEST_CASE("a filter that turns the order around sorts every level again") {
  Evlist evlist;
  Evsel& evsel = evlist.add_evsel("cycles");
  add_samples(evsel, {"A"}, 10, {.comm = "app", .tid = 1});
  add_samples(evsel, {"A"}, 30, {.comm = "app", .tid = 2});
  add_samples(evsel, {"B"}, 15, {.comm = "app", .tid = 1});
  add_samples(evsel, {"B"}, 15, {.comm = "app", .tid = 2});
  add_samples(evsel, {"C"}, 28, {.comm = "db", .tid = 1});
  add_samples(evsel, {"D"}, 2, {.comm = "db", .tid = 2});
  ViewOptions view{.filters = {{.kind = FilterKind::tid, .min = 1, .max = 1}}};

  CHECK(shares(evsel, {.sort = "sym", .view = view}) == "C=28 B=15 A=10 ");
  CHECK(shares(evsel, {.sort = "comm,sym", .view = view, .hierarchy = true}) ==
        "db=28 >C=28 app=25 >B=15 >A=10 ");
  view.filters.push_back({.kind = FilterKind::comm, .text = "app"});
  view.relative = true;
  CHECK(shares(evsel, {.sort = "sym", .view = view}) == "B=60 A=40 ");

  CHECK(shares(evsel, {.sort = "sym"}) == "A=40 B=30 C=28 D=2 ");
  CHECK(shares(evsel, {.sort = "comm,sym", .hierarchy = true}) == "app=70 >A=40 >B=30 db=30 >C=28 >D=2 ");
}

TEST_CASE("1,000 stacks seen once each leave 875 after one step, and merge with fresh ones") {
  Evlist evlist, fresh;
  Evsel& evsel = evlist.add_evsel("cycles");
  for (int i = 0; i < 1000; ++i) add_samples(evsel, {"leaf", "caller" + std::to_string(i)}, 1);
  REQUIRE(decay(evlist).ok());
  CHECK(evsel.total() == Weight{875 * evsel.scale(), 875 * evsel.scale()});
  CHECK(evsel.nr_rows() == 1000);

  add_samples(fresh.add_evsel("cycles"), {"leaf"}, 125);
  REQUIRE(merge(evlist, fresh).ok());
  CHECK(evsel.total().count == 1000 * evsel.scale());
}

TEST_CASE("a tree four levels deep keeps its nodes and its sums through 100 steps") {
  Evlist evlist;
  Evsel& evsel = evlist.add_evsel("cycles");
  for (int path = 0; path < 16; ++path) {
    std::vector<std::string> stack(4);
    for (std::size_t i = 0; i < 4; ++i)
      stack[i] = std::to_string(i) + ((path >> i & 1) != 0 ? "left" : "right");
    add_samples(evsel, stack, 100'000'000);
  }
  for (int step = 0; step < 100; ++step) REQUIRE(decay(evlist).ok());

  const Result<Hists> hists = create_hists(evsel, {.sort = "", .callchains = true});
  REQUIRE(hists.ok());
  const auto tree = create_callchain(*hists, 0, {.mode = CallchainMode::fractal});
  REQUIRE(tree.ok());
  REQUIRE(tree->nodes().size() == 2 + 4 + 8 + 16);
  std::map<std::uint32_t, std::int64_t> below;
  for (std::uint32_t i = 0; i < tree->nodes().size(); ++i) {
    const CallchainNode node = tree->nodes()[i];
    const std::int64_t total = node.hit.period + node.children_hit.period;
    below[node.parent] += total;
    CHECK(2 * total == node.base);  // Each is half of its parent.
  }
  for (std::uint32_t i = 0; i < tree->nodes().size(); ++i)
    CHECK(tree->nodes()[i].children_hit.period == below[i]);
  CHECK(below[kNone] == hists->entry(0).self.period);
  const double samples = static_cast<double>(below[kNone]) / static_cast<double>(evsel.scale());
  CHECK(samples == Approx(16e8 * std::pow(0.875, 100)).epsilon(1e-4));
}
