// A C++ host gets reports, diffs and plans, and a Status for each wrong use.
#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "perfhist/report_plan.hpp"
#include "perfhist/report_table.hpp"
#include "perfhist/write.hpp"
#include "support/catch.hpp"

using namespace perfhist;

namespace {

/// Of 100 samples under main, `in_parse` are in parse and the rest in draw.
Evlist profile_with(std::int64_t in_parse, const EvlistOptions& options = {}) {
  Evlist evlist(options);
  Evsel& evsel = evlist.add_evsel("cycles");
  for (const auto& [leaf, count] : {std::pair("parse", in_parse), {"draw", 100 - in_parse}}) {
    const Frame frames[] = {{.function = leaf}, {.function = "main"}};
    REQUIRE(evsel.add({.weight = {count, count}, .frames = frames}).ok());
  }
  return evlist;
}

/// What is written, without blanks, or else the error.
std::string written(const std::vector<Profile>& profiles, const WriteOptions& options) {
  std::string text;
  const Sink sink = [&](std::string_view bytes) { return !text.append(bytes).empty(); };
  const Status status =
      profiles.size() == 1 ? write_profile(profiles[0], sink, options) : write_diff(profiles, sink, options);
  std::erase(text, ' ');
  return status.ok() ? text : "error: " + status.message();
}

bool has(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

const ReportOptions kRows{
    .sort = "sym", .call_graph = {.layout = CallGraphOptions::Layout::none}, .separator = ",", .quiet = true};

}  // namespace

TEST_CASE("each format gives the same shares") {
  Evlist evlist = profile_with(75);
  CHECK(written({{&evlist}}, {.format = "text", .report = kRows}) ==
        "100.00%,0.00%,[.]main\n75.00%,75.00%,[.]parse\n25.00%,25.00%,[.]draw\n\n\n");
  CHECK(has(written({{&evlist}}, {.format = "json"}), R"("samples":75,"period":75,"percent":75,)"));
  CHECK(has(written({{&evlist}}, {.format = "html"}), "<td>75.00%<td>75.00%<td>parse"));
  CHECK(written({{&evlist}}, {.format = "folded"}) == "main;draw25\nmain;parse75\n");
}

TEST_CASE("a diff is of the other profiles against the first") {
  Evlist before = profile_with(75), after = profile_with(85);
  const std::string rows = written({{&before}, {&after}}, {.format = "text", .report = kRows});
  CHECK(has(rows, "75.00%,+10.00%,[.]parse\n"));
  CHECK(has(rows, "25.00%,-10.00%,[.]draw\n"));
}

TEST_CASE("a table has the rows of the text") {
  Evlist evlist = profile_with(75);
  const Profile profile{&evlist};
  const auto tables = list_tables({&profile, 1}, {.report = kRows});
  REQUIRE((tables.ok() && (*tables)->size() == 1));
  const auto made = (*tables)->create_table(0);
  REQUIRE(made.ok());
  const ReportTable& table = **made;
  CHECK(table.summary().entries == std::vector<std::uint32_t>{0, 1, 2});
  CHECK(table.key(1, 0).text == "parse");
  CHECK(table.percent(1) == 75);
}

TEST_CASE("an evlist that keeps only what a plan names gives the same report") {
  const WriteOptions options{.format = "text",
                             .report = {.sort = "sym", .call_graph = kRows.call_graph, .children = false}};
  const Result<ReportPlan> plan = plan_profile(options);
  REQUIRE(plan.ok());
  Evlist whole = profile_with(60), lean = profile_with(60, plan->evlist_options(0));
  CHECK((lean.kept() & (dimension::callchain | dimension::comm)) == 0);
  CHECK(has(written({{&lean}}, options), "60.00%[.]parse"));
  CHECK(written({{&lean}}, options) == written({{&whole}}, options));
}

TEST_CASE("a plan refuses what the write would, in the same words") {
  Evlist evlist = profile_with(75);
  const std::pair<WriteOptions, const char*> cases[] = {
      {{.format = "svg"}, "pprof, otlp, folded, text, json, html, summary, markdown"},
      {{.format = "markdown"}, "only a verdict"},
      {{.format = "text", .report = {.sort = "colour"}}, "unknown sort key 'colour'"},
      {{.format = "text", .report = {.sort = "{dso,sym"}}, "braces"},
      {{.format = "text", .report = {.call_graph = {.threshold = 500}}}, "threshold"},
      {{.format = "text", .report = {.call_graph = {.threshold = NAN}}}, "threshold"},
      {{.format = "json", .report = {.percent_limit = -1}}, "percent_limit"}};
  for (const auto& [options, cause] : cases) {
    CAPTURE(cause);
    const std::string message = plan_profile(options).status().message();
    CHECK(has(message, cause));
    CHECK(written({{&evlist}}, options) == "error: " + message);
  }
  CHECK(has(plan_diff({.format = "pprof"}).status().message(), "a report's format"));
  CHECK(has(written({{&evlist}, {&evlist}}, {.format = "pprof"}), "a report's format"));
}

TEST_CASE("a missing evlist or sink is an error, and a sink can stop or throw") {
  Evlist evlist = profile_with(75);
  for (const char* format : {"pprof", "folded", "text", "json", "html"}) {
    CAPTURE(format);
    CHECK(written({{.name = "app"}}, {.format = format}) == "error: app has no evlist");
    CHECK(write_profile(evlist, {}, {.format = format}).code() == ErrorCode::invalid);
    CHECK(write_profile(evlist, [](auto) { return false; }, {.format = format}).code() ==
          ErrorCode::canceled);
    const Sink failing = [](auto) -> bool { throw std::range_error("the host's own"); };
    CHECK_THROWS_AS(write_profile(evlist, failing, {.format = format}), std::range_error);
  }
}

TEST_CASE("words of -g that fail change nothing") {
  CallGraphOptions options;
  REQUIRE(options.apply("fr,2,7,callee").ok());
  CHECK(has(options.apply("flat,sideways").message(), "'sideways'"));
  CHECK(options.layout == CallGraphOptions::Layout::fractal);
  CHECK((options.threshold == 2 && options.limit == 7 && options.order == ChainOrder::callee));
}
