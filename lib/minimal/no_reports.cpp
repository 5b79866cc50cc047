// In a build with no reports this stands for all of `write/` but the stored formats, for the verdict, and for
// the JSON parser.
#include "perfhist/runs.hpp"
#include "read/base/read_error.hpp"
#include "read/json/cpuprofile.hpp"
#include "read/json/trace_events.hpp"
#include "write/format.hpp"

namespace PERFHIST_NAMESPACE {
namespace write {
namespace {

Status no_reports() {
  return {ErrorCode::unsupported, "this build of perfhist has no reports; it needs -DPERFHIST_REPORTS=ON"};
}

}  // namespace

void write_text(const Job& /*job*/) { must(no_reports()); }
void write_summary(const Job& /*job*/) { must(no_reports()); }
void write_json(const Job& /*job*/) { must(no_reports()); }
void write_html(const Job& /*job*/) { must(no_reports()); }
void write_verdict_text(const VerdictJob& /*job*/) { must(no_reports()); }
void write_verdict_json(const VerdictJob& /*job*/) { must(no_reports()); }
void write_verdict_html(const VerdictJob& /*job*/) { must(no_reports()); }
void write_verdict_markdown(const VerdictJob& /*job*/) { must(no_reports()); }

}  // namespace write

[[noreturn]] static void refuse_json() {
  read::fail(ErrorCode::unsupported, "this build of perfhist reads no JSON; it needs -DPERFHIST_REPORTS=ON");
}

read::CpuProfile read::parse_cpu_profile(std::string_view /*text*/, std::uint64_t /*most_items*/) {
  refuse_json();
}
void read::read_trace_events(Evlist& /*evlist*/, std::string_view /*text*/, const std::string& /*source*/) {
  refuse_json();
}

Status CallGraphOptions::apply(std::string_view /*words*/) { return write::no_reports(); }
Result<std::unique_ptr<Runs>> create_runs(const RunsOptions& /*options*/) { return write::no_reports(); }

}  // namespace PERFHIST_NAMESPACE
