#include <fmt/core.h>

#include <memory>

#include "base/errors.hpp"
#include "browser/browser.hpp"
#include "commands/browse.hpp"
#include "commands/commands.hpp"
#include "commands/show.hpp"
#include "commands/write_call.hpp"
#include "flags/diff_flags.hpp"

namespace cli {
namespace {

constexpr const char* kDiffExamples = R"(The files are OLD NEW...; perf.data.old and perf.data by default.

Examples:
  perfhist diff old.data new.data                 Which functions gained and lost
  perfhist diff -g old.data new.data              And through which callers
  perfhist diff --time 0%-50%:50%-100% app.data   What changed from one half of a run to the other
  perfhist diff --stream old.data new.data        Which hot paths came, went or stayed
  perfhist diff --html d.html old.data new.data   A page to explore
  perfhist diff -c cycles old.data new.data       Which basic blocks got slower (perf record -b))";

Needs needs_of(const DiffSettings& settings) {
  if (settings.subject == DiffSettings::Subject::kStreams)
    return stream_needs(settings.streams, settings.hists.view);
  if ((select_fields(settings.hists.fields, false, settings.hists.view, PH_TABLE_SAMPLES).needs &
       PH_DIM_BRANCHES) != 0) {
    throw UsageError("diff compares samples, so it takes no key of branches; try -c cycles or --stream");
  }
  Needs needs = hists_needs(settings.hists);
  if (settings.html) return page_needs(settings.hists.view);
  if (settings.subject == DiffSettings::Subject::kBlocks) needs.dimensions |= PH_DIM_BLOCKS;
  return needs;
}

void browse_diff(DiffSettings& settings, std::span<ProfileFile> files) {
  std::vector<Profile> profiles;
  for (ProfileFile& file : files)
    profiles.push_back({Evlist(file.evlist.handle()), file.name, file.events, file.chosen_event});
  browse_files(diff_subject(settings, profiles,
                            [&](std::string_view text) { files[0].add_warning(std::string(text)); }),
               files);
}

int run_diff(DiffSettings& settings, Output& out) {
  const bool browses = opens_browser(settings.tui, settings.input.stdio || settings.quiet || settings.json ||
                                                       settings.html || !settings.separator.empty() ||
                                                       settings.subject != DiffSettings::Subject::kEntries);
  const Needs needs = browses ? browser_needs(needs_of(settings)) : needs_of(settings);
  std::optional<OutputFile> page;
  if (settings.html) page.emplace(*settings.html);
  std::vector<ProfileFile> profiles;
  profiles.reserve(settings.paths.size());
  for (std::size_t index = 0; index < settings.paths.size(); ++index) {
    if (!settings.times_of_files.empty()) settings.input.times = settings.times_of_files[index].first;
    ProfileFile& profile =
        profiles.emplace_back(settings.input, needs, settings.paths[index], start_progress_bar);
    if (!settings.times_of_files.empty() && !settings.input.times.empty())
      profile.name += " (" + settings.times_of_files[index].second + ")";
  }
  for (const ProfileFile& profile : profiles) settings.note_names_in(profile, needs.dimensions);
  settings.warn_of_unseen_names();
  settings.choose_events(profiles);
  if (browses) return show(profiles, out, [&] { browse_diff(settings, profiles); });
  WriteCall call(settings, profiles);
  if (page) call.opts.format = "html";
  return show(profiles, out, [&] { page ? call.save(*page) : call.print(out); });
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
              [settings, given](Output& out) {
                settle(*settings, *given);
                return run_diff(*settings, out);
              },
          .take_argument = [settings](const std::string& path) { settings->paths.push_back(path); }};
}

}  // namespace cli
