#include "report/json/verdict_json.hpp"

#include "report/base/json.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

void write_test(Json& json, const Verdict& verdict, const TTest& test) {
  json.key("base_period").real(test.base_mean);
  json.key("new_period").real(test.new_mean);
  json.key("change_percent").real(verdict.percent(test.difference()));
  if (!verdict.has_evidence()) return;
  json.key("interval_percent").begin_array();
  json.real(verdict.percent(test.difference() - test.margin));
  json.real(verdict.percent(test.difference() + test.margin));
  json.end_array();
}

}  // namespace

void print_verdict_json(Output& out, const Verdict& verdict) {
  Json json(out);
  json.begin_object();
  json.key("verdict").string(!verdict.has_evidence()    ? "too_little_evidence"
                             : verdict.has_regression() ? "regression"
                                                        : "no_regression");
  json.key("event").string(verdict.event);
  json.key("unit").string(verdict.unit);
  json.key("base_runs").integer(static_cast<std::int64_t>(verdict.nr_base_runs));
  json.key("new_runs").integer(static_cast<std::int64_t>(verdict.nr_new_runs));
  json.key("lost_samples").integer(static_cast<std::int64_t>(verdict.lost_samples));
  json.key("functions_tested").integer(static_cast<std::int64_t>(verdict.nr_tested));
  json.key("total").begin_object();
  write_test(json, verdict, verdict.total);
  json.end_object();
  json.key("functions").begin_array();
  for (const Finding& finding : verdict.findings) {
    json.begin_object();
    json.key("dso").string(finding.dso);
    json.key("function").string(finding.function);
    json.key("verdict").string(change_name(verdict, finding));
    write_test(json, verdict, finding.test);
    if (verdict.has_evidence()) json.key("p").real(finding.adjusted_p);
    if (!finding.path.empty()) {
      json.key("path_gain_percent").real(verdict.percent(finding.path_gain));
      json.key("frames").begin_array();
      for (auto frame = finding.path.rbegin(); frame != finding.path.rend(); ++frame) {
        json.begin_object();
        json.key("function").string(frame->function);
        json.key("dso").string(frame->dso);
        json.end_object();
      }
      json.end_array();
    }
    json.end_object();
  }
  json.end_array();
  json.end_object();
  out.line();
}

}  // namespace PERFHIST_NAMESPACE::report
