#include "write/json/verdict_json.hpp"

#include "write/base/json.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

/// Percentages are of the base of `whole`.
void write_test(Json& json, const Verdict& verdict, const TTest& test, const Interval& interval,
                const TTest& whole) {
  json.key("base_period").real(test.base_mean);
  json.key("new_period").real(test.new_mean);
  json.key("change_percent").real(Verdict::percent_of_base(test.difference(), whole));
  if (!verdict.has_enough_runs()) return;
  json.key("interval_percent").begin_array();
  const auto [low, high] = Verdict::percents_of_base(interval, whole);
  json.real(low);
  json.real(high);
  json.end_array();
}

void write_test(Json& json, const Verdict& verdict, const TTest& test, const Interval& interval) {
  write_test(json, verdict, test, interval, verdict.total.test);
}

void write_name(Json& json, const FunctionName& name) {
  json.key("dso").string(name.dso);
  json.key("function").string(name.function);
  if (!name.file.empty()) json.key("file").string(name.file);
}

void write_names(Json& json, const auto& names) {
  json.begin_array();
  for (const FunctionName& name : names) {
    json.begin_object();
    write_name(json, name);
    json.end_object();
  }
  json.end_array();
}

void write_totals(Json& json, const Verdict& verdict) {
  constexpr std::array kKinds = {"many_functions", "even", "functions", "object", "caller"};
  json.key("total").begin_object();
  write_test(json, verdict, verdict.total.test, verdict.total.interval);
  if (verdict.is_filtered()) {
    json.key("shown").begin_object();
    write_test(json, verdict, verdict.shown_total.test, verdict.shown_total.interval);
    json.end_object();
  }
  if (verdict.has_evidence()) json.key("p").real(verdict.shown_total.adjusted_p);
  if (const auto& where = verdict.total_regression) {
    json.key("regression").begin_object();
    json.key("where").string(kKinds.at(static_cast<std::size_t>(where->kind)));
    if (!where->name.dso.empty()) json.key("dso").string(where->name.dso);
    if (!where->name.function.empty()) json.key("function").string(where->name.function);
    json.end_object();
  }
  json.end_object();
}

void write_costs(Json& json, const Verdict& verdict) {
  for (const auto& [name, cost] : {std::pair("elapsed", &verdict.elapsed),
                                   {"cpu_time", &verdict.cpu_time},
                                   {"peak_memory", &verdict.peak_bytes}}) {
    if (!cost->has_value()) continue;
    const Whole& whole = cost->value();
    json.key(name).begin_object();
    write_test(json, verdict, whole.test, whole.interval, whole.test);
    if (cost != &verdict.peak_bytes) json.key("is_regression").boolean(whole.is_regression);
    json.end_object();
  }
  if (verdict.waits.empty()) return;
  json.key("waits").begin_array();
  for (const Wait& wait : verdict.waits) {
    json.begin_object();
    write_name(json, wait.name);
    json.key("gain").real(wait.gain);
    json.end_object();
  }
  json.end_array();
}

void write_finding(Json& json, const Verdict& verdict, const Finding& finding) {
  json.begin_object();
  write_name(json, finding.name);
  json.key("verdict").string(change_name(verdict, finding));
  write_test(json, verdict, finding.test, finding.interval);
  json.key("recorded_new_period").real(finding.recorded_new_mean);
  json.key("moved_percent").real(verdict.percent(finding.moved));
  if (verdict.has_evidence()) json.key("p").real(finding.adjusted_p);
  if (finding.line.number != 0) {
    json.key("line").begin_object();
    json.key("file").string(finding.line.file);
    json.key("line").integer(finding.line.number);
    json.key("gain_percent").real(verdict.percent(finding.line.gain));
    json.end_object();
  }
  if (!finding.path.empty()) {
    json.key("path_gain_percent").real(verdict.percent(finding.path_gain));
    write_names(json.key("frames"), std::vector(finding.path.rbegin(), finding.path.rend()));
  }
  json.end_object();
}

void write_move(Json& json, const Verdict& verdict, const Move& move) {
  json.begin_object();
  json.key("percent").real(verdict.percent(move.period));
  write_names(json.key("from"), move.from);
  write_names(json.key("to"), move.to);
  json.key("net").begin_object();
  write_test(json, verdict, move.net, move.interval);
  json.end_object();
  json.end_object();
}

}  // namespace

void print_verdict_json(Output& out, const Verdict& verdict) {
  Json json(out);
  json.begin_object();
  json.key("verdict").string(std::array{"too_little_evidence", "no_regression", "regression"}.at(
      static_cast<std::size_t>(verdict.outcome())));
  json.key("event").string(verdict.event);
  json.key("unit").string(verdict.unit);
  json.key("base_runs").integer(static_cast<std::int64_t>(verdict.nr_base_runs));
  json.key("new_runs").integer(static_cast<std::int64_t>(verdict.nr_new_runs));
  json.key("lost_samples").integer(static_cast<std::int64_t>(verdict.lost_samples));
  json.key("functions_tested").integer(static_cast<std::int64_t>(verdict.nr_tested));
  json.key("user_code_only").boolean(verdict.is_user_only);
  json.key("unsound_runs").integer(static_cast<std::int64_t>(verdict.nr_unsound_runs));
  if (verdict.has_evidence()) json.key("largest_possible_percent").real(verdict.largest_possible);
  const bool has_doubt = verdict.outcome() == Outcome::too_little_evidence;
  json.key("more_runs").integer(has_doubt ? static_cast<std::int64_t>(verdict.nr_more_runs) : 0);
  constexpr std::array kDoubts = {"",
                                  "few_runs",
                                  "unsound_runs",
                                  "between_looks",
                                  "may_be_inlined",
                                  "not_ruled_out",
                                  "only_relative",
                                  "slow_runs"};
  if (has_doubt) json.key("doubt").string(kDoubts.at(static_cast<std::size_t>(verdict.doubt)));
  write_totals(json, verdict);
  write_costs(json, verdict);
  json.key("functions").begin_array();
  for (const Finding& finding : verdict.findings) write_finding(json, verdict, finding);
  json.end_array();
  json.key("moves").begin_array();
  for (const Move& move : verdict.moves) write_move(json, verdict, move);
  json.end_array();
  json.end_object();
  out.line();
}

}  // namespace PERFHIST_NAMESPACE::write
