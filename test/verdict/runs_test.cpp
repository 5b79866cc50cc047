// `Runs`, with figures by arithmetic.
#include "perfhist/runs.hpp"

#include <new>

#include "memory/failing_allocator.hpp"
#include "perfhist/decay.hpp"
#include "perfhist/merge.hpp"
#include "support/catch.hpp"

namespace {

using perfhist::ErrorCode, perfhist::Evlist, perfhist::Outcome, perfhist::Runs;

/// `parse` takes `period`, and `draw` 1000.
Evlist run_with(std::int64_t period) {
  Evlist evlist;
  perfhist::Evsel& event = evlist.add_evsel("cycles");
  const perfhist::Frame parse[] = {{.function = "parse", .file = "parse.c", .line = 7}, {.function = "main"}};
  const perfhist::Frame draw[] = {{.function = "draw"}, {.function = "main"}};
  REQUIRE(event.add({.weight = {1, period}, .frames = parse}).ok());
  REQUIRE(event.add({.weight = {1, 1000}, .frames = draw}).ok());
  return evlist;
}

void add_runs(Runs& runs, Runs::Build build, std::initializer_list<std::int64_t> periods) {
  for (const std::int64_t period : periods) {
    Evlist run = run_with(period);
    REQUIRE(runs.add({&run}, build).ok());
  }
}

/// The base's total is 2000, and `parse` gains 500. The new build lacks its third run.
std::unique_ptr<Runs> five_runs(const perfhist::RunsOptions& options = {
                                    .new_evlist = [] { return Evlist(); }}) {
  std::unique_ptr<Runs> runs = *perfhist::create_runs(options);
  add_runs(*runs, Runs::Build::baseline, {999, 1000, 1001});
  add_runs(*runs, Runs::Build::changed, {1499, 1501});
  return runs;
}

perfhist::Result<Outcome> outcome_of(Runs& runs, const perfhist::VerdictOptions& options = {}) {
  return runs.write([](std::string_view) { return true; }, options);
}

std::string written(Runs& runs, const std::string& format) {
  std::string text;
  const auto append = [&](std::string_view bytes) { return !text.append(bytes).empty(); };
  REQUIRE(runs.write(append, {format}).ok());
  return text;
}

}  // namespace

TEST_CASE("each verdict is of the runs so far, by its own criteria", "[verdict]") {
  const std::unique_ptr<Runs> runs = five_runs();
  CHECK(*outcome_of(*runs) == Outcome::too_little_evidence);
  add_runs(*runs, Runs::Build::changed, {1500});
  CHECK(*outcome_of(*runs) == Outcome::regression);
  CHECK(*outcome_of(*runs, {.criteria = {.min_effect = 26, .rule_out = 26}}) == Outcome::no_regression);
  CHECK_THAT(written(*runs, "text"), has_text("The line of parse that gained most (+25.00%) is parse.c:7"));
}

TEST_CASE("a sequential test decides only at its looks", "[verdict]") {
  using perfhist::Stopping;
  const std::unique_ptr<Runs> runs = five_runs({});
  add_runs(*runs, Runs::Build::changed, {1500});
  CHECK(runs->judge({.stopping = Stopping::sequential})->nr_more_runs == 2);
  CHECK(*outcome_of(*runs, {.criteria = {.stopping = Stopping::sequential}}) == Outcome::too_little_evidence);
  CHECK(runs->judge({.stopping = Stopping::last})->outcome == Outcome::regression);
  add_runs(*runs, Runs::Build::baseline, {1000, 1002});
  add_runs(*runs, Runs::Build::changed, {1500, 1502});
  CHECK(runs->judge({.stopping = Stopping::sequential})->outcome == Outcome::regression);
}

TEST_CASE("the elapsed time is tested too", "[verdict]") {
  const std::unique_ptr<Runs> runs = *perfhist::create_runs();
  for (std::uint64_t run = 0; run < 6; ++run) {
    Evlist evlist = run_with(1000);
    const std::uint64_t side = run % 2;
    REQUIRE(runs->add({&evlist}, static_cast<Runs::Build>(side),
                      {(100 + 50 * side) * 1'000'000 + run, 80'000'000, (2 + side) << 20})
                .ok());
  }
  CHECK(runs->judge()->wants_waits);
  const std::string text = written(*runs, "text");
  CHECK_THAT(text, has_text("Regression of the elapsed time: it waits longer."));
  CHECK_THAT(text, has_text("The elapsed time changed by +50.00%"));
  CHECK_THAT(text, has_text("The peak memory changed by +50.00%, from 2.0 MiB to 3.0 MiB."));
  Evlist of_cpu = run_with(1000);
  CHECK(runs->add_waits({&of_cpu}, Runs::Build::changed).code() == ErrorCode::invalid);
}

TEST_CASE("a merge converts units to the finer one", "[verdict]") {
  const auto in = [](const char* unit, std::int64_t period) {
    Evlist evlist;
    REQUIRE(evlist.add_evsel("cpu", unit).add({.weight = {1, period}}).ok());
    return evlist;
  };
  Evlist sum, coarse = in("seconds", 2);
  for (const char* unit : {"milliseconds", "microseconds", "seconds"}) REQUIRE(merge(sum, in(unit, 3)).ok());
  REQUIRE(sum.nr_evsels() == 1);
  CHECK(sum.evsel(0).unit() == "microseconds");
  CHECK(sum.evsel(0).total().period == 3'003'003);
  CHECK(merge(coarse, sum).code() == ErrorCode::invalid);
  CHECK(coarse.evsel(0).total().period == 2);
  REQUIRE(merge(sum, in("bytes", 3)).ok());
  CHECK(sum.nr_evsels() == 2);
}

TEST_CASE("a verdict refuses bad options", "[verdict]") {
  const std::unique_ptr<Runs> runs = five_runs({});
  const auto [options, message] = GENERATE(table<perfhist::VerdictOptions, std::string>({
      {{.format = "pprof"}, "a verdict is text, json, html or markdown"},
      {{.format = "html"}, "new_evlist"},
      {{.criteria = {.min_effect = -1}}, "min_effect must be from 0 to 100"},
      {{.criteria = {.alpha = 101}}, "alpha must be from 0 to 100"},
      {{.criteria = {.rule_out = std::numeric_limits<double>::quiet_NaN()}},
       "rule_out must be from 0 to 100"},
  }));
  const perfhist::Status status = outcome_of(*runs, options).status();
  CHECK(status.code() == ErrorCode::invalid);
  CHECK_THAT(std::string(status.message()), has_text(message));
}

TEST_CASE("a run that is refused leaves the runs as they were", "[verdict]") {
  const std::unique_ptr<Runs> runs = five_runs();
  const std::string before = written(*runs, "html");
  Evlist decayed = run_with(5000);
  REQUIRE(decay(decayed).ok());
  CHECK(runs->add({&decayed}, Runs::Build::changed).code() == ErrorCode::invalid);
  // Only the last step, the merge into the build's sum, refuses this one.
  Evlist flat({.drop = perfhist::dimension::callchain});
  const perfhist::Frame other[] = {{.function = "other"}};
  REQUIRE(flat.add_evsel("cycles").add({.frames = other}).ok());
  CHECK(runs->add({&flat}, Runs::Build::changed).code() == ErrorCode::not_kept);
  CHECK(written(*runs, "html") == before);
}

TEST_CASE("a run that memory does not suffice for leaves the runs as they were", "[verdict]") {
  const std::unique_ptr<Runs> runs = five_runs(), untroubled = five_runs();
  const std::string before = written(*runs, "json");
  Evlist run = run_with(1500);
  const auto add_with_allocations = [&](long count) {
    const perfhist::Profile profile{&run};
    bool is_added = false;
    fail_allocation_after(count, true);
    try {
      is_added = runs->add(profile, Runs::Build::changed).ok();
    } catch (const std::bad_alloc&) {
      is_added = false;
    }
    const bool has_failed = has_allocation_failed();
    fail_allocation_after(-1, false);
    REQUIRE((is_added || has_failed));
    return is_added;
  };
  long count = 0;
  for (; !add_with_allocations(count); ++count) REQUIRE(written(*runs, "json") == before);
  CHECK(count > 0);
  add_runs(*untroubled, Runs::Build::changed, {1500});
  for (const char* format : {"json", "html"}) CHECK(written(*runs, format) == written(*untroubled, format));
}
