#include <memory>

#include <fmt/core.h>

#include "base/errors.hpp"
#include "browser/browser.hpp"
#include "commands/browse.hpp"
#include "commands/commands.hpp"
#include "commands/facts.hpp"
#include "commands/show.hpp"
#include "commands/write_call.hpp"
#include "flags/shared_flags.hpp"
#include "model/default_input.hpp"
#include "report/base/parse.hpp"

namespace cli {
namespace {

constexpr const char* kReportExamples = R"(Examples:
  perfhist report                               Functions with their callees, from ./perf.data
  perfhist report -i app.data --no-children     Where the samples fell, with their callers
  perfhist report --no-children -g none -n      A flat profile with sample counts
  perfhist report -s comm,dso -g none           By command and library
  perfhist report --hierarchy -g none           By command, then library, then function
  perfhist report --focus '^parse' -c worker    What one thread does under the parser
  perfhist report --wall -c worker              Where that thread's time goes, running or waiting
  perfhist report --percent-limit 1 --json      For a script)";

struct Report : ReportSettings {
  InputSettings input;
  bool tui = false;
  bool total_cycles = false;
  bool header = false, header_only = false, stats = false;
  bool has_argument = false;

  Flags flags() {
    hists.branch_stack.reset();
    const Flags own = {
        events_flag(input),
        separator_flag(separator),
        switch_flag("-b,--branch-stack", "Count taken branches (the default if there are any)",
                    hists.branch_stack),
        switch_flag("--no-branch-stack", "Count samples, even if they have branches", hists.branch_stack,
                    false),
        switch_flag("--branch-history", "Show the branches before each sample as its callchain",
                    hists.callchain.branches),
        switch_flag("--total-cycles", "Show the cycles of each basic block", total_cycles),
        switch_flag("--mem-mode", "Weigh memory accesses, from perf mem record", hists.fields.mem_mode),
        switch_flag("--group", "Show all events side by side, or each recorded group (the default)", group),
        switch_flag("--no-group", "Show each event of a group by itself", group, false),
        {"--group-sort-idx", "N", "Order a group's rows by its member N (0)",
         [this](const std::string& value) { group_order = parse_count(value); }},
        switch_flag("--header", "Start with what the profile says about itself", header),
        switch_flag("--header-only", "Print only that", header_only),
        switch_flag("--stats", "Print only how many records of each type there are", stats),
        switch_flag("--json", "Print JSON", json),
        tui_flag(tui),
    };
    return join({input_flags(input), hists_flags(hists), event_flags(input, hists.view), own});
  }

  /// As in perf, a lone word is a symbol filter. A word that looks like a file name is refused, as the user
  /// probably forgot -i.
  void take_argument(const std::string& word) {
    if (std::exchange(has_argument, true) || word.find('/') != std::string::npos || word.ends_with(".data")) {
      throw UsageError("unexpected argument '" + word + "'; name a profile with -i");
    }
    hists.view.filters.set_symbol_part(word);
  }

  int run(Output& out) {
    quiet = input.quiet;
    read_for_keys(hists.fields, input);
    choose_default_input(input);
    if (hists.fields.mem_mode) {
      if (hists.branch_stack == true || total_cycles)
        throw UsageError("--mem-mode goes with neither -b nor --total-cycles");
      input.read_flags |= PH_READ_MEM_MODE;
    }
    if (header_only || stats || total_cycles) opens_browser(tui, true);
    if (header_only || stats) return run_facts(out);
    return total_cycles ? run_total_cycles(out) : run_hists(out);
  }

  ProfileFile read(Needs needs) const {
    needs.facts |= header || header_only || stats;
    return {input, needs, input.path, start_progress_bar};
  }

  int run_facts(Output& out) {
    if (!stats) input.read_flags |= PH_READ_HEADER_ONLY;
    ProfileFile profile = read({});
    return show({&profile, 1}, out, [&] {
      if (json) {
        return out.line(fmt::format(R"({},"truncated":{},"lost_samples":{},"events":[]}})",
                                    facts_json(profile), profile.is_truncated, profile.lost_samples()));
      }
      if (header || header_only) out.write(header_text(profile));
      if (stats) out.write(record_counts_text(profile));
    });
  }

  int run_hists(Output& out) {
    const bool browses =
        opens_browser(tui, input.stdio || input.quiet || json || header || !separator.empty());
    ProfileFile profile = read(browses ? browser_needs(hists_needs(hists)) : hists_needs(hists));
    const std::uint32_t recorded = recorded_by(profile.events);
    const HistsView view(hists, report_traits(recorded));
    if (hists.callchain.requested && hists.callchain.mode != CallchainSettings::Mode::kNone &&
        !view.callchains() && !profile.events.empty()) {
      throw std::runtime_error((recorded & PH_EVSEL_CALLCHAINS) != 0
                                   ? "branches have no callchains for -g to show; add --no-branch-stack"
                                   : profile.name +
                                         " has no callchains for -g to show; record with `perf record -g`");
    }
    if (hists.children == true && view.table() == PH_TABLE_BRANCHES) {
      throw std::runtime_error("branches have no callers for --children to count; add --no-branch-stack");
    }
    return show({&profile, 1}, out,
                [&] { browses && !profile.events.empty() ? browse(profile) : print(out, profile); });
  }

  void print(Output& out, ProfileFile& profile) const {
    WriteCall call(*this, profile);
    if (profile.events.empty()) call.opts.flags |= PH_WRITE_NO_PREAMBLE;
    call.warn = [&](const char* text) { profile.add_warning(text); };
    call.print(out, !header ? "" : json ? facts_json(profile) : header_text(profile));
  }

  void browse(ProfileFile& profile) {
    browse_files(evlist_subject(*this, [&]() -> Evlist& { return profile.evlist; }), {&profile, 1});
  }

  int run_total_cycles(Output& out) {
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
    subject = Subject::kBlocks;
    ProfileFile profile = read(needs);
    return show({&profile, 1}, out, [&] { print(out, profile); });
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
