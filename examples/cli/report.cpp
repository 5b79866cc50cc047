#include <memory>

#include "blocks_output.hpp"
#include "errors.hpp"
#include "hists_output.hpp"
#include "profile_json.hpp"

namespace cli {
namespace {

constexpr const char* kReportExamples = R"(Examples:
  perfhist report                               Functions with their callees, from ./perf.data
  perfhist report -i app.data --no-children     Where the samples fell, with their callers
  perfhist report --no-children -g none -n      A flat profile with sample counts
  perfhist report -s comm,dso -g none           By command and library
  perfhist report --hierarchy -g none           By command, then library, then function
  perfhist report --focus '^parse' -c worker    What one thread does under the parser
  perfhist report --percent-limit 1 --json      For a script)";

struct Report {
  InputFlags input;
  HistsFlags hists;
  std::string separator;
  bool json = false;
  bool total_cycles = false;
  bool has_argument = false;

  Flags flags() {
    hists.branch_stack.reset();
    const Flags own = {
        separator_flag(separator),
        switch_flag("-b,--branch-stack", "Count taken branches (the default if there are any)",
                    hists.branch_stack),
        switch_flag("--no-branch-stack", "Count samples, even if they have branches", hists.branch_stack,
                    false),
        switch_flag("--branch-history", "Show the branches before each sample as its callchain",
                    hists.callchain.branches),
        switch_flag("--total-cycles", "Show the cycles of each basic block", total_cycles),
        switch_flag("--json", "Print JSON", json),
    };
    return join({input.flags(), hists.flags(), own});
  }

  /// As in perf, a lone word is a symbol filter. A file's name there is far more likely a forgotten -i.
  void take_argument(const std::string& word) {
    if (std::exchange(has_argument, true) || word.find('/') != std::string::npos || word.ends_with(".data")) {
      throw UsageError("unexpected argument '" + word + "'; name a profile with -i");
    }
    hists.view.filters.set_symbol_part(word);
  }

  int run(Output& out) const {
    if (total_cycles) return run_total_cycles(out);
    const Profile profile(input, HistsView::needs(hists), input.path);
    const HistsView view(hists, (profile.has(PH_EVSEL_CALLCHAINS) ? PH_EVSEL_CALLCHAINS : 0) |
                                    (profile.has(PH_EVSEL_BRANCHES) ? PH_EVSEL_BRANCHES : 0));
    if (hists.callchain.requested && hists.callchain.mode != CallchainFlags::Mode::kNone &&
        !view.callchains() && !profile.events().empty()) {
      throw std::runtime_error(profile.has(PH_EVSEL_CALLCHAINS)
                                   ? "branches have no callchains for -g to show; add --no-branch-stack"
                                   : profile.path() +
                                         " has no callchains for -g to show; record with `perf record -g`");
    }
    if (hists.children == true && view.table() == PH_TABLE_BRANCHES) {
      throw std::runtime_error("branches have no callers for --children to count; add --no-branch-stack");
    }
    const std::vector<Event> events = profile.events_with(view.table());
    return show({&profile, 1}, out, [&] {
      if (json) {
        return print_events_json(out, profile, events, [&](Json& writer, const Event& event) {
          write_hists(writer, view.create_hists(event.evsel), view);
        });
      }
      for (const Event& event : events) {
        const Hists table = view.create_hists(event.evsel);
        if (&event == &events.front()) print_preamble(out, profile);
        print_hists(out, event.info.name, table, view, style());
      }
    });
  }

  int run_total_cycles(Output& out) const {
    if (hists.branch_stack == false || hists.callchain.branches || hists.callchain.requested ||
        hists.children == true || hists.fields.sort || hists.fields.fields || hists.fields.hierarchy ||
        hists.fields.nr_samples) {
      throw UsageError(
          "--total-cycles has its own rows and columns, so it goes with none of -s, -F, -n, -g, --children, "
          "--hierarchy, --branch-history and --no-branch-stack");
    }
    const ph_view_opts view = hists.view.opts(PH_BY_ADDRESS);
    const Needs needs{PH_DIM_BLOCKS | hists.view.needs()};
    reject_before_reading(needs, [&](Evlist& evlist) { BlockHists(evlist.add_evsel(), view); });
    const Profile profile(input, needs, input.path);
    const std::vector<Event> events = profile.events_with(PH_TABLE_BLOCKS);
    return show({&profile, 1}, out, [&] {
      if (json) {
        return print_events_json(out, profile, events, [&](Json& writer, const Event& event) {
          write_blocks(writer, BlockHists(event.evsel, view), hists.percent_limit);
        });
      }
      for (const Event& event : events) {
        const BlockHists blocks(event.evsel, view);
        if (&event == &events.front()) print_preamble(out, profile);
        print_blocks(out, event.info, blocks, hists.percent_limit, style());
      }
    });
  }

  TextStyle style() const { return {.separator = separator, .headers = !input.quiet}; }

  void print_preamble(Output& out, const Profile& profile) const {
    if (input.quiet) return;
    print_fixed_keys(out, hists.view.filters);
    out.line("#\n# Total Lost Samples: " + std::to_string(profile.lost_samples()) + "\n#");
  }
};

}  // namespace

Command report_command() {
  const auto report = std::make_shared<Report>();
  return {"report",
          "Show where the samples fell, as perf report does",
          kReportExamples,
          report->flags(),
          [report](Output& out) { return report->run(out); },
          nullptr,
          [report](const std::string& word) { report->take_argument(word); }};
}

}  // namespace cli
