

#include <memory>

#include "base/errors.hpp"
#include "browser/browser.hpp"
#include "commands/browse.hpp"
#include "commands/commands.hpp"
#include "commands/show.hpp"
#include "commands/write_to.hpp"
#include "flags/diff_flags.hpp"

namespace cli {
namespace {

constexpr const char* kDiffExamples = R"(The files are OLD NEW...; perf.data.old and perf.data by default.

Examples:
  perfhist diff old.data new.data                 Which functions gained and lost
  perfhist diff -g old.data new.data              And through which callers
  perfhist diff --time 0%-50%:50%-100% app.data   What changed from one half of a run to the other
  perfhist diff --spans trace.json --base-label request.speed=usual --new-label request.speed=slow
                                                  What the slow requests do, against the usual ones
  perfhist diff --stream old.data new.data        Which hot paths came, went or stayed
  perfhist diff --html d.html old.data new.data   A page to explore
  perfhist diff -c cycles old.data new.data       Which basic blocks got slower (perf record -b))";

void read_files(DiffSettings& settings, ReportPlan plan) {
  const std::vector<std::string> spans = settings.input.spans;
  if (!settings.base_filters.empty() || !settings.new_filters.empty()) plan.dimensions |= dimension::labels;
  for (std::size_t index = 0; index < settings.paths.size(); ++index) {
    std::vector<TimeRange>& times = settings.input.read.times;
    if (!settings.times_of_files.empty()) times = settings.times_of_files[index].first;
    if (!spans.empty()) settings.input.spans = {spans[index % spans.size()]};
    ProfileFile& file = read_file(settings.input, plan, settings.paths[index]);
    const std::vector<Filter>& own = index == 0 ? settings.base_filters : settings.new_filters;
    if (!own.empty()) file.view = ViewOptions{.filters = own};
    for (const Filter& filter : own) {
      if (filter.text) file.name += " (" + filter.key + "=" + *filter.text + ")";
    }
    if (!settings.times_of_files.empty() && !times.empty())
      file.name += " (" + settings.times_of_files[index].second + ")";
  }
}

int run_diff(DiffSettings& settings, const GivenFlags& given) {
  ReportOptions& report = settings.report;
  const bool browses =
      opens_browser(settings.tui, settings.input.stdio || report.quiet || settings.format != "text" ||
                                      !report.separator.empty() || report.subject != Subject::entries);
  ReportPlan plan = take_usage(plan_diff(settings));
  if (browses) prepare_for_browser(plan, settings.input);
  std::optional<OutputFile> page;
  if (settings.html) page.emplace(*settings.html, "html", settings.paths);
  read_files(settings, plan);
  std::vector<ProfileFile>& files = files_kept_until_exit();
  for (const ProfileFile& file : files) settings.note_names_in(file, plan);
  settings.warn_of_unseen_names();
  settings.choose_events(files);

  // Beside a leak, the share of all that stays the same would seem to fall.
  const std::vector<Evsel*>& events = files[0].events();
  if (!given.contains("--compute") && settings.format == "text" && report.subject == Subject::entries &&
      std::ranges::any_of(events, &Evsel::is_level))
    report.diff.compute = DiffCompute::wdiff;

  const std::vector<Profile> profiles(files.begin(), files.end());
  if (browses) {
    report.warn = [&](std::string_view text) { files[0].add_warning(text); };
    return show(files, [&] { browse_files(diff_subject(settings, profiles), files); });
  }
  report.warn = warn_user;
  const Writer writer = writer_of(profiles, settings);
  if (page) return show(files, [&] { save_output(writer, *page); });
  return show(files, [&] { print_output(writer); });
}

}  // namespace

Command diff_command() {
  const auto settings = std::make_shared<DiffSettings>();
  const auto given = std::make_shared<GivenFlags>();
  return {.name = "diff",
          .summary = "Show what changed between profiles, as perf diff does",
          .examples = kDiffExamples,
          .flags = diff_flags(*settings, *given),
          .run =
              [settings, given] {
                settle(*settings, *given);
                return run_diff(*settings, *given);
              },
          .take_argument = [settings](const std::string& path) { settings->paths.push_back(path); }};
}

}  // namespace cli
