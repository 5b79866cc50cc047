// Writes the verdict on a set of runs.
#include "perfhist/runs.hpp"

#include "analysis/verdict/run_set.hpp"
#include "write/format.hpp"
#include "write/json/verdict_json.hpp"
#include "write/page/page.hpp"
#include "write/text/verdict_text.hpp"

namespace PERFHIST_NAMESPACE {
namespace write {

struct VerdictJob {
  RunSet& runs;
  const Verdict& verdict;
  Output& out;
};

void write_verdict_text(const VerdictJob& job) { print_verdict(job.out, job.verdict); }
void write_verdict_json(const VerdictJob& job) { print_verdict_json(job.out, job.verdict); }
void write_verdict_markdown(const VerdictJob& job) { print_verdict_markdown(job.out, job.verdict); }

void write_verdict_html(const VerdictJob& job) {
  const RunSet::Sums sums = job.runs.sums(job.verdict);
  write_page({.sides = sums.sides, .events = sums.events, .view = sums.view, .verdict = &job.verdict},
             job.out);
}

namespace {

class WritableRuns final : public Runs {
 public:
  explicit WritableRuns(const RunsOptions& options) : runs_(options) {}

  Status add(const Profile& run, Build build, const RunCosts& costs) override {
    return attempt([&] { runs_.add(run, side_of(build), costs); });
  }
  Status add_waits(const Profile& run, Build build) override {
    return attempt([&] { runs_.add_waits(run, side_of(build)); });
  }
  Result<Judgement> judge(const Criteria& criteria) override {
    return attempt([&] { return runs_.judgement(criteria); });
  }

  Result<Outcome> write(const Sink& sink, const VerdictOptions& options) override {
    return attempt([&] {
      const Format& format = find_format(options.format);
      if (format.write_verdict == nullptr) throw UsageError("a verdict is text, json, html or markdown");
      const Verdict& verdict = runs_.verdict(options.criteria);
      if (options.warn) runs_.warn_of_runs(options.warn);
      Output out([&](std::string_view bytes) { hand_over(sink, bytes); });
      format.write_verdict({runs_, verdict, out});
      out.flush();
      return verdict.outcome();
    });
  }

 private:
  static std::size_t side_of(Build build) { return build == Build::baseline ? kBase : kNew; }

  RunSet runs_;
};

}  // namespace
}  // namespace write

Result<std::unique_ptr<Runs>> create_runs(const RunsOptions& options) {
  return std::unique_ptr<Runs>(std::make_unique<write::WritableRuns>(options));
}

}  // namespace PERFHIST_NAMESPACE
