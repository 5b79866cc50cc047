#include "report/request.hpp"

#include "report/annotate/annotate.hpp"
#include "report/base/spreadsheet.hpp"
#include "report/diff/subjects.hpp"
#include "report/model/idle_threads.hpp"
#include "report/one_profile.hpp"
#include "report/page/page.hpp"
#include "report/settings_of_request.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

using Subject = ReportSettings::Subject;

Page::Side side_of(Profile& profile) { return {profile.name, &profile.evlist, profile.is_truncated}; }

class ReportWriter {
 public:
  explicit ReportWriter(const Request& request) : request_(request) {
    take_settings(request, settings_);
    if (format_ == "text") out_ = Output(guarding_fields(settings_.separator, request.write));
    for (const ph_write_side& side : request.sides) {
      Profile& profile = profiles_.emplace_back(Profile{Evlist(side.evlist), side.name});
      profile.events = events_of(profile.evlist, settings_.subject == Subject::kTimeline ||
                                                     settings_.hists.view.filters.has_window());
      if (side.event != nullptr) profile.chosen_event = side.event;
      profile.is_truncated = (side.flags & PH_SIDE_TRUNCATED) != 0;
    }
  }

  void write() {
    if (format_ == "markdown") throw UsageError("only a verdict can be written as markdown");
    if (settings_.subject == Subject::kLines || settings_.subject == Subject::kAssembly) {
      write_annotation();
    } else if (settings_.subject == Subject::kTimeline) {
      if (format_ == "html" || profiles_.size() > 1)
        throw UsageError("a timeline is text or json, of one profile");
      report_timeline(out_, settings_, request_.timeline, profiles_[0]);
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
    warn_of_idle_threads(profile, settings_.hists.view, request_.kept, request_.warn);
  }

  void write_annotation() {
    if (format_ == "html") throw UsageError("an annotation is text or json");
    if (profiles_.size() == 1)
      return report_annotation(out_, settings_, request_.annotation, profiles_[0], request_.warn);
    if (profiles_.size() > 2 || request_.nr_baselines != 1 || settings_.subject != Subject::kLines)
      throw UsageError("a diff of annotations compares the lines of one baseline and one profile");
    const std::vector<EventSet> sets = pair_events(profiles_, request_.warn);
    pair_frames(settings_.hists.view, sets[0]);
    report_line_diff(out_, settings_, {request_.baseline_annotation, request_.annotation}, profiles_, sets,
                     request_.warn);
  }

  void write_page_of(Profile& profile) {
    settings_.hists.view.exact_names = true;  // As in a report.
    const Event& first = profile.event_named(profile.chosen_event);
    std::vector<EventSet> sets{{first}};
    for (const Event& event : profile.events) {
      if (&event != &first && !profile.chosen_event) sets.push_back({event});
    }
    write_html({side_of(profile)}, std::move(sets));
  }

  void write_diff() {
    if (request_.nr_baselines != 1) throw UsageError("a diff has one baseline; only a verdict takes several");
    if (profiles_.size() > 2 && (format_ == "html" || settings_.subject == Subject::kStreams))
      throw UsageError("a page, or a diff of streams, compares two profiles");
    if (settings_.subject == Subject::kEntries) settle_for_diff(settings_.hists);
    const std::vector<EventSet> sets = pair_events(profiles_, request_.warn);
    pair_frames(settings_.hists.view, sets[0]);
    if (format_ != "html") return print_diff(out_, settings_, profiles_, sets);
    write_html({side_of(profiles_[0]), side_of(profiles_[1])}, sets);
  }

  void write_html(std::vector<Page::Side> sides, std::vector<EventSet> sets) {
    write_page({std::move(sides), std::move(sets), settings_.hists.view, nullptr, request_.kept,
                request_.opts.annotation != nullptr ? std::optional(request_.annotation) : std::nullopt,
                request_.max_threads},
               out_);
  }

  const Request& request_;
  std::string_view format_ = request_.opts.format;
  ReportSettings settings_;
  std::vector<Profile> profiles_;
  Output out_{request_.write};
};

}  // namespace

void write_report(const Request& request) {
  if (request.opts.subject != PH_SUBJECT_VERDICT) return ReportWriter(request).write();
  if (request.nr_baselines == 0) throw UsageError("a verdict needs the runs of a baseline in opts->others");
  const std::unique_ptr<Runs> runs = new_runs(request);
  for (std::size_t index = 0; index < request.sides.size(); ++index)
    runs->add(request.sides[index], index >= request.nr_baselines, request.kept);
  runs->write(request);
}

}  // namespace PERFHIST_NAMESPACE::report
