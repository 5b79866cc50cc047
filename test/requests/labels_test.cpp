// The labels that views get from spans, beside a naive model that asks every span about every nanosecond.
#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "perfhist/decay.hpp"
#include "perfhist/hists.hpp"
#include "perfhist/merge.hpp"
#include "perfhist/read.hpp"
#include "perfhist/streams.hpp"
#include "perfhist/timeline.hpp"
#include "perfhist/write.hpp"
#include "support/catch.hpp"

namespace {

using namespace perfhist;
using Periods = std::map<std::string, std::int64_t>;

void add_one(Evsel& evsel, std::int32_t tid, std::uint64_t time, std::int64_t period,
             const char* function = "f") {
  const Frame frames[] = {{.function = function}, {.function = "main"}};
  REQUIRE(evsel.add({.weight = {1, period}, .time = time, .context = {.tid = tid}, .frames = frames}).ok());
}

void add_span(Evlist& evlist, const Span& span) { REQUIRE(evlist.add_spans({&span, 1}).ok()); }

Periods periods_by(Evsel& evsel, const std::string& sort, std::vector<Filter> filters = {}) {
  const Result<Hists> hists = create_hists(evsel, {.sort = sort, .view = {.filters = std::move(filters)}});
  REQUIRE(hists.ok());
  Periods periods;
  for (const Hists::Item entry : *hists)
    periods[std::string(entry.key().text)] += entry.self.period / hists->totals().scale;
  return periods;
}

Filter label_is(std::string_view key, const char* text) {
  return {FilterKind::label, text, std::string(key)};
}

std::string written(std::span<const Profile> profiles, const WriteOptions& options) {
  std::string text;
  const Sink sink = [&](std::string_view bytes) { return !text.append(bytes).empty(); };
  const Status status =
      profiles.size() == 1 ? write_profile(profiles[0], sink, options) : write_diff(profiles, sink, options);
  REQUIRE(status.message().empty());
  return text;
}

/// Thread 1 serves "get" from 10 to 50, with "query" inside from 20 to 30, and hands request 7 on to
/// thread 2.
struct Served {
  explicit Served(const EvlistOptions& options = {.time_log = true}) : evlist(options) {
    const Label outer[] = {
        {"user", "ann"}, {"trace_id", "0123456789abcdef0123456789abcdef"}, {"span_id", "0123456789abcdef"}};
    const Label inner[] = {{"user", "root"}, {"state", "open"}};
    add_span(evlist, {"query", 20, 30, 1, 0, inner});
    add_one(evsel, 1, 5, 1, "idle");
    add_one(evsel, 1, 10, 2, "parse");
    add_one(evsel, 1, 25, 4, "scan");
    add_one(evsel, 1, 50, 8, "idle");
    add_one(evsel, 2, 25, 16, "bystander");
    add_one(evsel, 2, 65, 32, "send");
    add_span(evlist, {"get", 10, 50, 1, 7, outer});
    add_span(evlist, {"reply", 60, 70, 2, 7});
  }

  Evlist evlist;
  Evsel& evsel = evlist.add_evsel("cpu", "nanoseconds");
};

TEST_CASE("a sample gets the labels of its spans, and the spans make no rows", "[spans]") {
  Served made;
  CHECK(periods_by(made.evsel, "span") ==
        Periods{{"get", 2}, {"query", 4}, {"reply", 32}, {"[unknown]", 25}});
  CHECK(periods_by(made.evsel, "request") == Periods{{"get", 38}, {"[unknown]", 25}});
  CHECK(periods_by(made.evsel, "label:user") == Periods{{"ann", 34}, {"root", 4}, {"[unknown]", 25}});
  CHECK(periods_by(made.evsel, "label:span.duration") == Periods{{"40", 2}, {"10", 36}, {"[unknown]", 25}});
  CHECK(periods_by(made.evsel, "label:request.duration") == Periods{{"60", 38}, {"[unknown]", 25}});
  CHECK(periods_by(made.evsel, "label:span.state") == Periods{{"open", 4}, {"[unknown]", 59}});
  CHECK(periods_by(made.evsel, "sym", {label_is(span_label::within, "get")}) ==
        Periods{{"parse", 2}, {"scan", 4}, {"send", 32}});
  CHECK(periods_by(made.evsel, "sym", {label_is(span_label::name, "get")}) == Periods{{"parse", 2}});
  CHECK(periods_by(made.evsel, "span", {{.kind = FilterKind::window, .min = 20, .max = 30}}) ==
        Periods{{"query", 4}, {"[unknown]", 16}});
  CHECK(made.evsel.nr_rows() == 5);

  const ViewOptions root{.filters = {label_is("user", "root")}};
  CHECK(create_streams(made.evlist, 9, root)->evsels[0].totals.visible.period == 4);
  CHECK(create_timeline(made.evsel, {.view = root, .nr_slices = 1})->threads[0].periods[0][0] == 4);
}

TEST_CASE("stored profiles keep the labels of spans", "[spans]") {
  Served made;
  const std::string format = GENERATE("pprof", "otlp");
  const Profile profile{&made.evlist};
  const std::string bytes = written({&profile, 1}, {.format = format});
  // OTLP has the ids as a link, in binary.
  CHECK((format != "otlp" || bytes.find("0123456789abcdef") == bytes.npos));
  Evlist back;
  REQUIRE(read_profile_bytes(back, bytes).ok());
  for (const char* key :
       {"span", "request", "label:user", "label:trace_id", "label:request.id", "label:request.duration"})
    CHECK(periods_by(back.evsel(0), key) == periods_by(made.evsel, key));
}

TEST_CASE("each side of a diff has its own view", "[spans]") {
  Served made;
  const Profile sides[] = {
      {.evlist = &made.evlist, .view = ViewOptions{.filters = {label_is("user", "root")}}},
      {.evlist = &made.evlist,
       .view = ViewOptions{.filters = {{.kind = FilterKind::window, .min = 26, .max = 99}}, .hide = "send"}}};
  CHECK(written({sides, 1}, {.format = "folded"}) == "main;scan 4\n");
  CHECK(written({sides + 1, 1}, {.format = "folded"}) == "main 32\nmain;idle 8\n");
  const std::string text =
      written(sides, {.format = "text", .report = {.sort = "sym", .separator = "|", .quiet = true}});
  CHECK_THAT(text, Catch::Contains("+80.00% |[.] main") && Catch::Contains("+20.00% |[.] idle") &&
                       Catch::Contains("-100.00%|[.] scan"));
}

TEST_CASE("spans go through merge and decay, and a reset ends those whose samples it takes", "[spans]") {
  Served made;
  Evlist sum({.time_log = true});
  REQUIRE(merge(sum, made.evlist).ok());
  REQUIRE(decay(sum).ok());
  CHECK(periods_by(sum.evsel(0), "request") == Periods{{"get", 38}, {"[unknown]", 25}});

  reset(made.evlist);
  add_one(made.evsel, 1, 15, 1);
  add_one(made.evsel, 2, 68, 2);
  CHECK(periods_by(made.evsel, "span") == Periods{{"reply", 2}, {"[unknown]", 1}});
}

TEST_CASE("what the log has dropped has no span, and is still counted", "[spans]") {
  Evlist evlist({.time_log = true, .time_log_duration = 1000});
  Evsel& evsel = evlist.add_evsel("cpu");
  for (std::uint64_t time = 1; time <= 100'000; ++time) {
    add_one(evsel, 1, time, 1);
    add_span(evlist, {"get", time, time + 1, 1});
  }
  Periods periods = periods_by(evsel, "span");
  CHECK(periods["get"] == 1002);
  CHECK(periods["get"] + periods["[unknown]"] == 100'000);
}

TEST_CASE("waits are cut by the span that started last", "[spans]") {
  std::mt19937 chance(GENERATE(range(0U, 40U)));
  const auto below = [&](std::uint64_t limit) { return chance() % limit; };
  Evlist evlist({.time_log = true});
  Evsel& wall = evlist.add_evsel_of_spans("wall");
  const char* const names[] = {"a", "b", "c", "d"};
  std::vector<Span> spans;
  for (std::uint64_t start = 1; start < 300; start += 1 + below(20))
    spans.push_back(
        {names[below(4)], start, start + below(60), static_cast<std::int32_t>(below(2)), below(3)});
  std::shuffle(spans.begin(), spans.end(), chance);
  for (const Span& span : spans) add_span(evlist, span);
  Periods expected;
  for (int count = 0; count < 50; ++count) {
    const auto tid = static_cast<std::int32_t>(below(3));
    const std::uint64_t start = 1 + below(350), length = 1 + below(80);
    add_one(wall, tid, start, static_cast<std::int64_t>(length));
    for (std::uint64_t time = start; time < start + length; ++time) {
      const Span* latest = nullptr;
      for (const Span& span : spans) {
        if (span.tid == tid && span.start <= time && time < span.end &&
            (latest == nullptr || span.start > latest->start))
          latest = &span;
      }
      ++expected[latest != nullptr ? std::string(latest->name) : "[unknown]"];
    }
  }
  CHECK(periods_by(wall, "span") == expected);
}

}  // namespace
