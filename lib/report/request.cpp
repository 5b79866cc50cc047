#include "report/request.hpp"

#include "report/diff/subjects.hpp"
#include "report/json/verdict_json.hpp"
#include "report/one_profile.hpp"
#include "report/page/page.hpp"
#include "report/settings_of_request.hpp"
#include "report/text/verdict_text.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

using Subject = ReportSettings::Subject;

class ReportWriter {
 public:
  explicit ReportWriter(const Request& request) : request_(request) {
    take_settings(request, settings_);
    for (const ph_write_side& side : request.sides) {
      Profile& profile = profiles_.emplace_back(Profile{Evlist(side.evlist), side.name});
      profile.events = events_of(profile.evlist);
      if (side.event != nullptr) profile.chosen_event = side.event;
      profile.is_truncated = (side.flags & PH_SIDE_TRUNCATED) != 0;
    }
  }

  void write() {
    if (settings_.subject == Subject::kVerdict) {
      write_verdict();
    } else if (format_ == "markdown") {
      throw UsageError("only a verdict can be written as markdown");
    } else {
      profiles_.size() > 1 ? write_diff() : write_one(profiles_[0]);
    }
    out_.flush();
  }

 private:
  void write_one(Profile& profile) {
    if (format_ == "html") return write_page_of(profile);
    if (settings_.subject == Subject::kBlocks) return report_blocks(out_, settings_, profile);
    if (settings_.subject == Subject::kStreams) return report_streams(out_, settings_, profile);
    report_entries(out_, settings_, profile, request_.warn);
  }

  void write_page_of(Profile& profile) {
    const Event& first = profile.event_named(profile.chosen_event);
    std::vector<EventSet> sets{{first}};
    for (const Event& event : profile.events) {
      if (&event != &first && !profile.chosen_event) sets.push_back({event});
    }
    write_html({{profile.name, &profile.evlist}}, std::move(sets));
  }

  void write_diff() {
    if (request_.nr_baselines != 1) throw UsageError("a diff has one baseline; only a verdict takes several");
    if (profiles_.size() > 2 && (format_ == "html" || settings_.subject == Subject::kStreams))
      throw UsageError("a page, or a diff of streams, compares two profiles");
    if (settings_.subject == Subject::kEntries) settle_for_diff(settings_.hists);
    const std::vector<EventSet> sets = pair_events(profiles_, request_.warn);
    pair_frames(settings_.hists.view, sets[0]);
    if (format_ != "html") return print_diff(out_, settings_, profiles_, sets);
    write_html({{profiles_[0].name, &profiles_[0].evlist}, {profiles_[1].name, &profiles_[1].evlist}}, sets);
  }

  void write_verdict() {
    const std::size_t nr_base_runs = request_.nr_baselines;
    if (nr_base_runs == 0) throw UsageError("a verdict needs the runs of a baseline in opts->others");
    const EventSet events = pair_events(profiles_, request_.warn)[0];
    pair_frames(settings_.hists.view, events);
    const Verdict verdict = judge(profiles_, events, nr_base_runs, settings_.hists.view, settings_.criteria);
    if (request_.opts.verdict != nullptr) {
      *request_.opts.verdict = !verdict.has_evidence()    ? PH_VERDICT_TOO_LITTLE_EVIDENCE
                               : verdict.has_regression() ? PH_VERDICT_REGRESSION
                                                          : PH_VERDICT_NO_REGRESSION;
    }
    if (format_ == "json") return print_verdict_json(out_, verdict);
    if (format_ == "markdown") return print_verdict_markdown(out_, verdict);
    if (format_ == "text") return print_verdict(out_, verdict);
    Profile base = sum_of(std::span(profiles_).first(nr_base_runs), events[0]);
    Profile changed = sum_of(std::span(profiles_).subspan(nr_base_runs), events[nr_base_runs]);
    write_html({{base.name, &base.evlist}, {changed.name, &changed.evlist}},
               {{base.events[0], changed.events[0]}}, &verdict);
  }

  /// Its only event is the sum of `event`, which is one of the first run's.
  Profile sum_of(std::span<Profile> runs, const Event& event) const {
    Profile sum{Evlist(request_.new_evlist_like(runs[0].evlist.handle())),
                name_of_several(runs[0].name, runs.size())};
    for (Profile& run : runs) check(ph_evlist__merge(sum.evlist.handle(), run.evlist.handle()));
    sum.events = {event_at(sum.evlist, event.index)};
    return sum;
  }

  void write_html(std::vector<Page::Side> sides, std::vector<EventSet> sets,
                  const Verdict* verdict = nullptr) {
    write_page({std::move(sides), std::move(sets), settings_.hists.view, verdict, request_.kept}, out_);
  }

  const Request& request_;
  std::string_view format_ = request_.opts.format;
  ReportSettings settings_;
  std::vector<Profile> profiles_;
  Output out_{request_.write};
};

}  // namespace

void write_report(const Request& request) { ReportWriter(request).write(); }

}  // namespace PERFHIST_NAMESPACE::report
