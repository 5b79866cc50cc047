#include <memory>

#include "base/errors.hpp"
#include "base/parse.hpp"
#include "commands/commands.hpp"
#include "commands/show.hpp"
#include "flags/shared_flags.hpp"
#include "model/verdict.hpp"
#include "render/json/verdict_json.hpp"
#include "render/page/page.hpp"
#include "render/text/verdict_text.hpp"

namespace cli {
namespace {

constexpr const char* kCompareExamples =
    R"(Record a fixed amount of work, and interleave the runs of the two builds.
Exits 3 on a regression, 4 with fewer than three runs a side, and otherwise 0.

Examples:
  perfhist compare --base base-*.data --new new-*.data
  perfhist compare --base base-*.data --new new-*.data --min-effect 3 --markdown)";

struct Compare {
  InputSettings input;
  ViewSettings view;
  Pairing pairing;
  Criteria criteria;
  std::vector<std::string> base, changed;
  std::optional<std::string> html;
  void (*print)(Output&, const Verdict&) = print_verdict;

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
        {"--markdown", nullptr, "Print Markdown",
         [this](const std::string&) { print = print_verdict_markdown; }},
        {"--json", nullptr, "Print JSON", [this](const std::string&) { print = print_verdict_json; }},
        text_flag("--html", "FILE", "Also write a page with the verdict and a flame graph", html),
    };
    return join({own, pairing_flags(pairing),
                 without_clashes(join({input_flags(input), view_flags(view)}), own, {"--input"})});
  }

  /// Merges the runs of each side into its first.
  Page page_of(std::span<Profile> runs, const EventSet& events, const Verdict& verdict) const {
    for (std::size_t run = 0; run < runs.size(); ++run) {
      const std::size_t first = run < base.size() ? 0 : base.size();
      if (run != first) check(ph_evlist__merge(runs[first].evlist().handle(), runs[run].evlist().handle()));
    }
    return {{{name_of_files(base), &runs[0].evlist()}, {name_of_files(changed), &runs[base.size()].evlist()}},
            {{events[0], events[base.size()]}},
            view,
            &verdict};
  }

  int run(Output& out) {
    if (base.empty() || changed.empty())
      throw UsageError("name the runs with --base FILE... and --new FILE...");

    const Needs needs = html ? page_needs(view) : Needs{PH_DIM_CALLCHAIN | view.needs()};
    reject_before_reading(needs,
                          [&](Evlist& evlist) { EvlistStreams(evlist, 0, view.opts(PH_BY_FUNCTION)); });
    std::optional<OutputFile> page;
    if (html) page.emplace(*html);
    std::vector<Profile> runs;
    for (const auto* paths : {&base, &changed}) {
      for (const std::string& path : *paths) {
        if (std::ranges::count(*paths, path) > 1 && &path == &*std::ranges::find(*paths, path) &&
            !input.quiet) {
          tell_user("warning: " + path + " is given twice, which hides the noise between runs");
        }
        // A truncated run is refused, because it would look like a faster run.
        if (const auto& truncation = runs.emplace_back(input, needs, path, start_progress_bar).truncation())
          throw std::runtime_error(*truncation);
      }
    }
    const EventSet events = pairing.pair_events(runs, tell_user)[0];
    pairing.apply(view, events);
    const Verdict verdict = judge(runs, events, base.size(), view, criteria);
    if (page) write_page(page_of(runs, events, verdict), *page);
    show(runs, out, [&] { print(out, verdict); });
    return !verdict.has_evidence() ? kTooLittleEvidence : verdict.has_regression() ? kRegression : kDone;
  }
};

}  // namespace

Command compare_command() {
  const auto compare = std::make_shared<Compare>();
  return {"compare", "Tell from repeated runs whether a build is slower", kCompareExamples, compare->flags(),
          [compare](Output& out) { return compare->run(out); }};
}

}  // namespace cli
