#include "abi_read.hpp"
#include "generator.hpp"
#include "naive_paths.hpp"
#include "support/catch.hpp"

namespace model {
namespace {

/// One letter a frame, in the order given.
Frames letters(const std::string& names) {
  Frames frames;
  for (const char name : names) frames.push_back({std::string(1, name)});
  return frames;
}

/// `stack` is written outermost first.
Sample sample_of(const std::string& stack, std::int64_t period, std::int32_t tid = 1) {
  return {.context = {.comm = "app", .tid = tid}, .frames = reversed(letters(stack)), .period = period};
}

TEST_CASE("every node of every tree is the model's", "[callchain]") {
  const std::uint32_t mode = GENERATE(PH_CALLCHAIN_GRAPH, PH_CALLCHAIN_FRACTAL, PH_CALLCHAIN_FLAT);
  for (std::uint32_t seed = 1000 * mode; seed < 1000 * mode + 150; ++seed) {
    Generator random(seed);
    Profile profile = random.profile();
    const HistsOptions options = random.hists_options();
    const std::vector<Row> rows = rows_of(profile, options.view);
    const std::vector<NaiveEntry> expected = naive_entries(rows, options);
    profile.samples = random.shuffled(profile.samples);
    const auto hists = Evlist(profile).hists(options, PH_HISTS_CALLCHAINS);
    for (std::uint32_t i = 0; i < expected.size(); ++i) {
      const TreeOptions tree = random.tree_options(mode);
      CAPTURE(seed, options, tree, expected[i].entry);
      REQUIRE(read_tree(hists.get(), i, tree) == naive_tree(expected[i], totals_of(rows).base, tree));
    }
  }
}

TEST_CASE("what goes past a node is the sum of its children, at every depth", "[callchain]") {
  for (std::uint32_t seed = 4000; seed < 4100; ++seed) {
    Generator random(seed);
    Profile profile = random.profile();
    std::erase_if(profile.samples, [&](const Sample& sample) { return stack_of(profile, sample).empty(); });
    const HistsOptions options = random.hists_options();
    CAPTURE(seed, options);
    const auto hists = Evlist(profile).hists(options, PH_HISTS_CALLCHAINS);
    const std::vector<Entry> entries = read_entries(hists.get());
    for (std::uint32_t i = 0; i < entries.size(); ++i) {
      const std::vector<Node> tree = read_tree(hists.get(), i, {});
      std::map<std::uint32_t, Tally> below;
      for (const Node& node : tree) {
        below[node.parent] += node.hit;
        below[node.parent] += node.children_hit;
      }
      REQUIRE(below[PH_NONE] == entries[i].children);
      for (std::uint32_t node = 0; node < tree.size(); ++node)
        REQUIRE(tree[node].children_hit == below[node]);
    }
  }
}

TEST_CASE("in recursion, a caller gets the chain from its first occurrence", "[callchain]") {
  const bool callee = GENERATE(false, true);
  const auto hists =
      Evlist({.samples = {sample_of("mabac", 5)}})
          .hists({.sort = {"symbol"}, .children = true, .callee = callee}, PH_HISTS_CALLCHAINS);
  const Entry a{.keys = {text_key("a")}, .children = {1, 5}};
  REQUIRE(read_entries(hists.get()).at(1) == a);
  const Node chain{.frames = letters(callee ? "abam" : "abac"), .hit = {1, 5}, .base = 5};
  CHECK(read_tree(hists.get(), 1, {}) == std::vector{chain});
}

TEST_CASE("a node at exactly the threshold is kept", "[callchain]") {
  const std::uint32_t mode = GENERATE(PH_CALLCHAIN_GRAPH, PH_CALLCHAIN_FRACTAL, PH_CALLCHAIN_FLAT);
  for (std::int64_t percent = 2; percent < 34; ++percent) {
    CAPTURE(mode, percent);
    Evlist evlist({.samples = {sample_of("a", 101 - 2 * percent), sample_of("b", percent),
                               sample_of("c", percent - 1)}});
    const auto tree = read_tree(evlist.hists({}, PH_HISTS_CALLCHAINS).get(), 0, {mode, 10 * percent});
    REQUIRE(tree.size() == 2);
    CHECK(tree[1].frames == letters("b"));
  }
}

TEST_CASE("each event's streams are the model's", "[streams]") {
  for (std::uint32_t seed = 5000; seed < 5200; ++seed) {
    Generator random(seed);
    const Profile first = random.profile(), empty, last = random.profile();
    const View view = random.view();
    const auto max_streams = random.pick<std::uint32_t>({0, 1, 3, 10, UINT32_MAX});
    Evlist evlist({first.mappings, random.shuffled(first.samples)});
    evlist.add_event("empty", empty.samples);
    evlist.add_event("last", last.samples);
    const auto all = evlist.streams(max_streams, view);
    REQUIRE(ph_evlist_streams__nr_evsels(all.get()) == 3);

    std::uint32_t event = 0;
    for (const Profile& profile : {first, empty, last}) {
      CAPTURE(seed, view, max_streams, event);
      const Streams actual = read_streams(all.get(), event++);
      const Streams expected = naive_streams(profile, max_streams, view);
      REQUIRE(actual.all == expected.all);
      REQUIRE(actual.base == expected.base);
      REQUIRE(actual.hottest == expected.hottest);
      REQUIRE(actual.nr_paths == expected.nr_paths);
    }
  }
}

TEST_CASE("a path is one stream whichever thread ran it, with its share of the whole event", "[streams]") {
  Evlist evlist({.samples = {sample_of("ma", 3, 1), sample_of("ma", 5, 2), sample_of("mb", -4),
                             sample_of("mc", 2), sample_of("m", 2)}});
  const std::vector<Stream> hottest = {
      {letters("am"), {2, 8}, 0.5}, {letters("bm"), {1, -4}, -0.25}, {letters("m"), {1, 2}, 0.125}};
  CHECK(read_streams(evlist.streams(3, {}).get(), 0).hottest == hottest);
}

}  // namespace
}  // namespace model
