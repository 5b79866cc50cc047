// Hierarchy, filters, decay, merge and reset against the model.
#include "abi_read.hpp"
#include "generator.hpp"
#include "naive_evlist.hpp"
#include "naive_paths.hpp"
#include "support/catch.hpp"
#include "ways.hpp"

namespace model {
namespace {

/// Needs no model: each level sums to the one above it, and the top to the visible total.
void require_conservation(const ph_hists* hists, const std::vector<Entry>& entries) {
  std::map<std::uint32_t, Tally> below;
  for (const Entry& entry : entries) below[entry.parent] += entry.self;
  REQUIRE(below[PH_NONE] == read_totals(hists).visible);
  for (std::uint32_t i = 0; i < entries.size(); ++i) {
    if (entries[i].nr_children != 0) REQUIRE(entries[i].self == below[i]);
  }
}

/// Compares all that one random view shows.
void require_same_view(Evlist& evlist, const Profile& profile, Generator& random) {
  const HistsOptions options = random.zoomed_options(profile);
  CAPTURE(options);
  const std::vector<Row> rows = rows_of(profile, options.view);
  const Totals totals = totals_of(rows);
  const std::vector<NaiveEntry> expected = naive_entries(rows, options);
  std::vector<Entry> entries(expected.size());
  std::transform(expected.begin(), expected.end(), entries.begin(),
                 [](const NaiveEntry& found) { return found.entry; });

  const bool with_trees = !random.one_in(3);
  const auto hists = evlist.hists(options, with_trees ? PH_HISTS_CALLCHAINS : 0);
  REQUIRE(read_totals(hists.get()) == totals);
  REQUIRE(read_entries(hists.get()) == entries);
  require_conservation(hists.get(), entries);
  for (int n = 0; n < 6 && with_trees && !entries.empty(); ++n) {
    const std::uint32_t i = random.below(entries.size());
    const TreeOptions tree = random.tree_options(random.below(PH_CALLCHAIN_FLAT + 1));
    CAPTURE(tree, entries[i]);
    REQUIRE(read_tree(hists.get(), i, tree) == naive_tree(expected[i], totals.base, tree));
  }

  const Streams streams = read_streams(evlist.streams(10, options.view).get(), 0);
  const Streams expected_streams = naive_streams(profile, 10, options.view);
  REQUIRE(streams.all == expected_streams.all);
  REQUIRE(streams.base == expected_streams.base);
  REQUIRE(streams.hottest == expected_streams.hottest);
  REQUIRE(streams.nr_paths == expected_streams.nr_paths);
}

/// The library and the model, given the same steps.
struct Twins {
  explicit Twins(const Profile& profile) : real(profile), naive{profile} {}

  void decay(std::uint32_t steps) {
    for (; steps > 0; --steps) {
      ok(ph_evlist__decay(real.handle()));
      naive.decay();
    }
  }

  void require_same(Generator& random) {
    const auto info = get<ph_evsel_info>(ph_evsel__info, real.first());
    REQUIRE(info.scale == naive.scale);
    REQUIRE(Tally{info.count, info.period} == totals_of(rows_of(naive.profile, {})).all);
    REQUIRE(info.nr_rows == coalesced(naive.profile).size());
    require_same_view(real, naive.profile, random);
  }

  Evlist real;
  NaiveEvlist naive;
};

/// One evlist, and the random steps of its host.
class Host {
 public:
  explicit Host(std::uint32_t seed)
      : random_(seed),
        usual_(random_.profile()),
        twins_({.mappings = usual_.mappings,
                .drops_cpu_and_labels = random_.one_in(3),
                .keeps_time = !random_.one_in(3)}) {}

  /// Returns the step's name.
  std::string step() {
    const auto name = random_.pick<std::string>(
        {"add", "add", "add by id", "intern", "release", "decay", "decay", "decay", "merge", "reset"});
    if (name == "add") add();
    if (name == "add by id") add_by_id();
    if (name == "intern") intern();
    if (name == "release") release();
    if (name == "decay") twins_.decay(1 + random_.below(16));
    if (name == "merge") merge();
    if (name == "reset" && random_.one_in(2)) {
      ok(ph_evlist__reset(twins_.real.handle()));
      twins_.naive.profile.samples.clear();
      twins_.naive.scale = 1;
    }
    return name;
  }

  void require_same() { twins_.require_same(random_); }

  bool has_stubs() const {
    const std::vector<Sample>& rows = twins_.naive.profile.samples;
    return std::any_of(rows.begin(), rows.end(), [](const Sample& row) { return row.is_stub; });
  }

 private:
  /// Samples that were seen before, or new ones.
  Profile some_samples() { return random_.one_in(2) ? usual_ : random_.profile(); }

  void add() {
    const Way way = random_.pick(kWays);
    const Profile profile = way.fit(some_samples());
    way.add(twins_.real, profile);
    for (const Sample& sample : profile.samples) twins_.naive.add(sample);
  }

  void intern() {
    for (int n = 0; n < 4; ++n) {
      const Sample sample = random_.pick(some_samples().samples);
      pinned_.emplace_back(sample, twins_.real.intern(sample));
    }
  }

  void add_by_id() {
    for (auto [sample, ids] : pinned_) {
      sample.time = random_.below(300);
      if (random_.one_in(2)) (random_.one_in(2) ? ids.stack : ids.context) = 0;
      twins_.real.add(sample, ids);
      twins_.naive.add(sample);
    }
  }

  void release() {
    pinned_ = random_.shuffled(pinned_);
    for (std::uint32_t n = random_.below(pinned_.size() + 1); n > 0; --n) {
      ok(ph_evlist__release(twins_.real.handle(), pinned_.back().second.stack));
      ok(ph_evlist__release(twins_.real.handle(), pinned_.back().second.context));
      pinned_.pop_back();
    }
  }

  /// The other evlist may have another scale, finer time, and dimensions that this one drops.
  void merge() {
    Profile profile = some_samples();
    profile.time_quantum = random_.pick<std::uint64_t>({100, 20});
    Twins other(profile);
    if (random_.one_in(2)) other.decay(1 + random_.below(26));
    ok(ph_evlist__merge(twins_.real.handle(), other.real.handle()));
    twins_.naive.merge(other.naive);
    other.require_same(random_);
  }

  Generator random_;
  Profile usual_;
  Twins twins_;
  std::vector<std::pair<Sample, Ids>> pinned_;
};

TEST_CASE("filtered views and hierarchies are the model's", "[filters][hierarchy]") {
  for (std::uint32_t seed = 6000; seed < 6200; ++seed) {
    CAPTURE(seed);
    Generator random(seed);
    const Profile profile = random.profile();
    Evlist evlist(profile);
    for (int view = 0; view < 4; ++view) require_same_view(evlist, profile, random);
  }
}

TEST_CASE("every way of adding gives the model's rows", "[adding]") {
  for (std::uint32_t seed = 9000; seed < 9040; ++seed) {
    for (const Way& way : kWays) {
      CAPTURE(seed, way.name);
      Generator random(seed);
      Profile profile = way.fit(random.profile());
      profile.keeps_time = seed % 2 == 0;  // Only without time does adding by id take its shortcut.
      Twins twins({.mappings = profile.mappings, .keeps_time = profile.keeps_time});
      for (int round = 0; round < 2; ++round) {
        way.add(twins.real, profile);
        for (const Sample& sample : profile.samples) twins.naive.add(sample);
        twins.require_same(random);
        if (seed % 4 < 2) twins.decay(1);
      }
    }
  }
}

/// 6,000 samples of period 3, each with a stack of its own.
Profile distinct_stacks(std::uint64_t first_address) {
  Profile profile{.keeps_time = false};
  for (std::uint64_t index = 0; index < 6000; ++index)
    profile.samples.push_back({{"app", 1, 1}, {}, {first_address + index, 0x500}, 1 + index / 20, 1, 3});
  return profile;
}

void require_true_overflow(Evlist& evlist, std::int64_t nr_samples) {
  const auto hists = evlist.hists({.sort = {"symbol"}});
  const Entry hottest = read_entries(hists.get())[0];
  REQUIRE(hottest.keys[0].text == "[overflow]");
  CHECK(get<ph_evlist_info>(ph_evlist__info, evlist.handle()).overflowed_samples ==
        static_cast<std::uint64_t>(hottest.self.count));
  CHECK(read_totals(hists.get()).all == Tally{nr_samples, 3 * nr_samples});
}

TEST_CASE("every way of adding keeps the totals under a cap, and counts what overflowed", "[adding][cap]") {
  const Profile capped{.keeps_time = false, .max_bytes = 200'000};
  for (const Way& way : kWays) {
    CAPTURE(way.name);
    Evlist evlist(capped), other(capped);
    way.add(evlist, distinct_stacks(0x1000));
    require_true_overflow(evlist, 6000);

    // What overflowed in the other evlist counts once.
    way.add(other, distinct_stacks(0x9000));
    ok(ph_evlist__merge(evlist.handle(), other.handle()));
    require_true_overflow(evlist, 12000);
  }
}

TEST_CASE("an evlist is the model's after each step of a random life", "[decay][merge]") {
  int nr_with_stubs = 0;
  for (std::uint32_t seed = 7000; seed < 7030; ++seed) {
    Host host(seed);
    std::string steps;
    for (int n = 0; n < 25; ++n) {
      steps += host.step() + "; ";
      CAPTURE(seed, steps);
      host.require_same();
      nr_with_stubs += host.has_stubs() ? 1 : 0;
    }
  }
  CHECK(nr_with_stubs >= 10);
}

TEST_CASE("shards merged in any order and grouping equal one evlist", "[merge]") {
  for (std::uint32_t seed = 8000; seed < 8060; ++seed) {
    CAPTURE(seed);
    Generator random(seed);
    const Profile whole = random.profile();
    std::vector<Profile> parts(4, {whole.mappings});
    for (const Sample& sample : whole.samples) parts[random.below(parts.size())].samples.push_back(sample);
    for (int grouping = 0; grouping < 3; ++grouping) {
      parts = random.shuffled(parts);
      std::vector<Evlist> shards(parts.begin(), parts.end());
      for (; shards.size() > 1; shards.pop_back()) {
        ok(ph_evlist__merge(shards[random.below(shards.size() - 1)].handle(), shards.back().handle()));
      }
      require_same_view(shards[0], whole, random);
    }
  }
}

}  // namespace
}  // namespace model
