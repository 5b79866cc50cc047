// Chooses the report that a job's subject and number of profiles ask for.
#include "write/annotate/annotate.hpp"
#include "write/base/spreadsheet.hpp"
#include "write/diff/subjects.hpp"
#include "write/format.hpp"
#include "write/model/idle_threads.hpp"
#include "write/one_profile.hpp"
#include "write/page/page.hpp"
#include "write/summary/summary_report.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

bool is_by_log(const WriteOptions& options) {
  return options.report.subject == Subject::timeline || options.report.subject == Subject::requests ||
         options.view.has_window();
}

class ReportWriter {
 public:
  explicit ReportWriter(const Job& job)
      : profiles_(shown_profiles(job.profiles, job.options.event, is_by_log(job.options))),
        settings_(job.options.view, job.options.report, is_diff(), kept_by(profiles_)),
        sink_([&job](std::string_view bytes) { hand_over(job.sink, bytes); }) {
    Evlist& judged = *profiles_[is_diff() ? 1 : 0].evlist;
    settings_.jobs = judged.max_threads();
    settings_.warn_by_default(judged);
  }

  void write_text() { write(Output(guarding_fields(settings_.separator, sink_))); }

  void write_json() {
    settings_.json = true;
    write(Output(sink_));
  }

  void write_html() {
    if (is_annotation()) throw UsageError("an annotation is text or json");
    refuse_subject_of_one();
    if (profiles_.size() > 2) refuse_third_side();
    if (!is_diff()) settings_.view.exact_names = true;  // As in a report.
    std::vector<EventSet> sets = is_diff() ? paired_events() : events_of_page();
    Output out(sink_);
    write_page({.sides = profiles_,
                .events = std::move(sets),
                .view = settings_.view,
                .annotation = settings_.annotation,
                .jobs = settings_.jobs},
               out);
    out.flush();
  }

 private:
  bool is_diff() const { return profiles_.size() > 1; }
  bool is_annotation() const {
    return settings_.subject == Subject::lines || settings_.subject == Subject::assembly;
  }
  void refuse_subject_of_one() const {
    if (settings_.subject == Subject::timeline)
      throw UsageError("a timeline is text or json, of one profile");
    if (settings_.subject == Subject::requests) throw UsageError("requests are text or json, of one profile");
    if (settings_.subject == Subject::summary) throw UsageError("a summary is text or json, of one profile");
  }
  [[noreturn]] static void refuse_third_side() {
    throw UsageError("a page, or a diff of streams, compares two profiles");
  }

  void write(Output out) {
    is_diff() ? write_diff(out) : write_one(out, profiles_[0]);
    out.flush();
  }

  void write_one(Output& out, const ShownProfile& profile) const {
    if (is_annotation()) return report_annotation(out, settings_, profile);
    if (settings_.subject == Subject::timeline) return report_timeline(out, settings_, profile);
    if (settings_.subject == Subject::requests) return report_requests(out, settings_, profile);
    if (settings_.subject == Subject::summary) return report_summary(out, settings_, profile);
    if (settings_.subject == Subject::blocks) return report_blocks(out, settings_, profile);
    if (settings_.subject == Subject::streams) return report_streams(out, settings_, profile);
    report_entries(out, settings_, profile);
    warn_of_idle_threads(profile, settings_.view, settings_.warn);
  }

  void write_diff(Output& out) {
    refuse_subject_of_one();
    if (is_annotation() && (profiles_.size() > 2 || settings_.subject != Subject::lines))
      throw UsageError("a diff of annotations compares the lines of one baseline and one profile");
    if (profiles_.size() > 2 && settings_.subject == Subject::streams) refuse_third_side();
    const std::vector<EventSet> sets = paired_events();
    (is_annotation() ? report_line_diff : print_diff)(out, settings_, profiles_, sets);
  }

  /// Also makes the view pair frames by name.
  std::vector<EventSet> paired_events() {
    std::vector<EventSet> sets = pair_events(profiles_, settings_.warn);
    pair_frames(settings_.view, sets[0]);
    return sets;
  }

  /// The chosen event alone, or else the default one first and then the rest.
  std::vector<EventSet> events_of_page() const {
    const ShownProfile& profile = profiles_[0];
    Evsel* const first = profile.event_named(profile.event);
    std::vector<EventSet> sets{{first}};
    for (Evsel* event : profile.shown_events()) {
      if (event != first) sets.push_back({event});
    }
    return sets;
  }

  std::vector<ShownProfile> profiles_;
  ReportSettings settings_;
  Output::Take sink_;
};

}  // namespace

void write_text(const Job& job) { ReportWriter(job).write_text(); }
void write_summary(const Job& job) {
  WriteOptions options = job.options;
  options.report.subject = Subject::summary;
  write_text({job.profiles, options, job.sink});
}
void write_json(const Job& job) { ReportWriter(job).write_json(); }
void write_html(const Job& job) { ReportWriter(job).write_html(); }

}  // namespace PERFHIST_NAMESPACE::write
