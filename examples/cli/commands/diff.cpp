#include <fmt/core.h>

#include <memory>

#include "base/errors.hpp"
#include "commands/commands.hpp"
#include "commands/show.hpp"
#include "flags/diff_flags.hpp"
#include "render/diff/subjects.hpp"
#include "render/page/page.hpp"

namespace cli {
namespace {

constexpr const char* kDiffExamples = R"(The files are OLD NEW...; perf.data.old and perf.data by default.

Examples:
  perfhist diff old.data new.data                 Which functions gained and lost
  perfhist diff -g old.data new.data              And through which callers
  perfhist diff --stream old.data new.data        Which hot paths came, went or stayed
  perfhist diff --html d.html old.data new.data   A page to explore
  perfhist diff -c cycles old.data new.data       Which basic blocks got slower (perf record -b))";

Needs needs_of(const DiffSettings& settings) {
  if (settings.subject == DiffSettings::Subject::kStreams) return settings.streams.needs(settings.hists.view);
  if ((select_fields(settings.hists.fields, false, settings.hists.view, PH_TABLE_SAMPLES).needs &
       PH_DIM_BRANCHES) != 0) {
    throw UsageError("diff compares samples, so it takes no key of branches; try -c cycles or --stream");
  }
  Needs needs = HistsView::needs(settings.hists);
  if (settings.html) return page_needs(settings.hists.view);
  if (settings.subject == DiffSettings::Subject::kBlocks) needs.dimensions |= PH_DIM_BLOCKS;
  return needs;
}

int run_diff(DiffSettings& settings, Output& out) {
  const Needs needs = needs_of(settings);
  std::optional<OutputFile> page;
  if (settings.html) page.emplace(*settings.html);
  std::vector<Profile> profiles;
  profiles.reserve(settings.paths.size());
  for (const std::string& path : settings.paths)
    profiles.emplace_back(settings.input, needs, path, start_progress_bar);
  const std::vector<EventSet> sets = settings.pairing.pair_events(profiles, tell_user);
  settings.pairing.apply(settings.hists.view, sets[0]);

  return show(profiles, out, [&] {
    if (page) {
      return write_page(
          {{{settings.paths[0], &profiles[0].evlist()}, {settings.paths[1], &profiles[1].evlist()}},
           sets,
           settings.hists.view},
          *page);
    }
    print_diff(out, settings, profiles, sets);
  });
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
