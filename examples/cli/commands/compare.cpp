#include <memory>

#include "base/errors.hpp"
#include "commands/commands.hpp"
#include "commands/show.hpp"
#include "commands/write_call.hpp"
#include "flags/shared_flags.hpp"
#include "report/base/parse.hpp"

namespace cli {
namespace {

constexpr const char* kCompareExamples =
    R"(Record a fixed amount of work, and interleave the runs of the two builds.
Exits 3 on a regression, 4 with fewer than three runs a side, and otherwise 0.

Examples:
  perfhist compare --base base-*.data --new new-*.data
  perfhist compare --base base-*.data --new new-*.data --min-effect 3 --markdown)";

struct Compare : DiffSettings {
  std::vector<std::string> base, changed;
  const char* format = "text";

  Flags flags() {
    const Flags own = {
        {"--base", "FILE", "Runs of the build to compare with",
         [this](const std::string& path) { base.push_back(path); }, nullptr, true},
        {"--new", "FILE", "Runs of the build to judge",
         [this](const std::string& path) { changed.push_back(path); }, nullptr, true},
        {"--min-effect", "PERCENT", "The least change to report, of the base's total (1)",
         [this](const std::string& value) { criteria.least_effect = parse_percent(value); }},
        {"--alpha", "PERCENT", "The chance of a false alarm to accept (5)",
         [this](const std::string& value) { criteria.alpha = parse_percent(value); }},
        {"--markdown", nullptr, "Print Markdown", [this](const std::string&) { format = "markdown"; }},
        {"--json", nullptr, "Print JSON", [this](const std::string&) { format = "json"; }},
        text_flag("--html", "FILE", "Also write a page with the verdict and a flame graph", html),
    };
    return join({own, pairing_flags(*this),
                 without_clashes(join({input_flags(input), view_flags(hists.view)}), own, {"--input"})});
  }

  int run(Output& out) {
    if (base.empty() || changed.empty())
      throw UsageError("name the runs with --base FILE... and --new FILE...");

    const ViewSettings& view = hists.view;
    const Needs needs = html ? page_needs(view) : Needs{PH_DIM_CALLCHAIN | view.needs()};
    reject_before_reading(needs,
                          [&](Evlist& evlist) { EvlistStreams(evlist, 0, view.opts(PH_BY_FUNCTION)); });
    std::optional<OutputFile> page;
    if (html) page.emplace(*html);
    std::vector<ProfileFile> runs;
    for (const auto* side : {&base, &changed}) {
      for (const std::string& path : *side) {
        if (std::ranges::count(*side, path) > 1 && &path == &*std::ranges::find(*side, path) &&
            !input.quiet) {
          tell_user("warning: " + path + " is given twice, which hides the noise between runs");
        }
        // A truncated run is refused, because it would look like a faster run.
        if (const auto& truncation = runs.emplace_back(input, needs, path, start_progress_bar).truncation())
          throw std::runtime_error(*truncation);
      }
    }
    choose_events(runs);
    subject = Subject::kVerdict;
    WriteCall call(*this, runs, base.size());
    std::uint32_t verdict = 0;
    call.opts.verdict = &verdict;
    if (page) {
      call.opts.format = "html";
      call.save(*page);
      call.warn = [](const char*) {};  // The user has seen them.
    }
    call.opts.format = format;
    show(runs, out, [&] { call.print(out); });
    if (verdict == PH_VERDICT_TOO_LITTLE_EVIDENCE) return kTooLittleEvidence;
    return verdict == PH_VERDICT_REGRESSION ? kRegression : kDone;
  }
};

}  // namespace

Command compare_command() {
  const auto compare = std::make_shared<Compare>();
  return {"compare", "Tell from repeated runs whether a build is slower", kCompareExamples, compare->flags(),
          [compare](Output& out) { return compare->run(out); }};
}

}  // namespace cli
