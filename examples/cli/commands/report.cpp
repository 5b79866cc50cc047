#include <memory>
#include <perfhist/report_table.hpp>

#include <fmt/core.h>

#include "base/errors.hpp"
#include "browser/browser.hpp"
#include "commands/browse.hpp"
#include "commands/commands.hpp"
#include "commands/facts.hpp"
#include "commands/show.hpp"
#include "commands/write_to.hpp"
#include "flags/filter_flags.hpp"
#include "flags/shared_flags.hpp"
#include "flags/values.hpp"
#include "model/default_input.hpp"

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

struct Report : Settings {
  bool tui = false;
  bool total_cycles = false;
  bool header = false, header_only = false, stats = false;
  bool has_argument = false;

  Flags flags() {
    const Flags own = {
        events_flag(input),
        separator_flag(report.separator),
        switch_flag("-b,--branch-stack", "Count taken branches (the default if there are any)",
                    report.branch_stack),
        switch_flag("--no-branch-stack", "Count samples, even if they have branches", report.branch_stack,
                    false),
        switch_flag("--branch-history", "Show the branches before each sample as its callchain",
                    report.call_graph.branches),
        switch_flag("--total-cycles", "Show the cycles of each basic block", total_cycles),
        switch_flag("--mem-mode", "Weigh memory accesses, from perf mem record", report.mem_mode),
        switch_flag("--group", "Show all events side by side, or each recorded group (the default)",
                    report.group),
        switch_flag("--no-group", "Show each event of a group by itself", report.group, false),
        {"--group-sort-idx", "N", "Order a group's rows by its member N (0)",
         [this](const std::string& value) { report.group_order = count_in(value); }},
        switch_flag("--header", "Start with what the profile says about itself", header),
        switch_flag("--header-only", "Print only that", header_only),
        switch_flag("--stats", "Print only how many records of each type there are", stats),
        json_flag(*this),
        tui_flag(tui),
    };
    return join({input_flags(*this), hists_flags(*this), event_flags(*this), span_flags(*this), own});
  }

  /// As in perf, a lone word is a symbol filter. A word that looks like a file name is refused, as the user
  /// probably forgot -i.
  void take_argument(const std::string& word) {
    if (std::exchange(has_argument, true) || word.find('/') != std::string::npos || word.ends_with(".data")) {
      throw UsageError("unexpected argument '" + word + "'; name a profile with -i");
    }
    set_symbol_part(view.filters, word);
  }

  int run() {
    input.keeps_facts = header || header_only || stats;
    read_for_keys(*this);
    choose_default_input(input);
    if (report.mem_mode) {
      if (report.branch_stack == true || total_cycles)
        throw UsageError("--mem-mode goes with neither -b nor --total-cycles");
      input.read.mem_mode = true;
    }
    if (header_only || stats || total_cycles) opens_browser(tui, true);
    if (header_only || stats) return run_facts();
    return total_cycles ? run_total_cycles() : run_hists();
  }

  int run_facts() {
    input.read.header_only = !stats;
    const ProfileFile& profile = read_file(input, {}, input.path);
    return show({&profile, 1}, [&] {
      if (is_json()) {
        const std::string facts = facts_json(profile);
        return write_to_stdout(fmt::format("{}{},\"truncated\":{},\"lost_samples\":{},\"events\":[]}}\n",
                                           facts.empty() ? "" : "{", facts, profile.is_truncated,
                                           profile.evlist->lost_samples()));
      }
      if (header || header_only) write_to_stdout(header_text(profile));
      if (stats) write_to_stdout(record_counts_text(profile));
    });
  }

  int run_hists() {
    const bool browses =
        opens_browser(tui, input.stdio || input.quiet || is_json() || header || !report.separator.empty());
    ReportPlan plan = take_usage(plan_profile(*this));
    if (browses) prepare_for_browser(plan, input);
    ProfileFile& profile = read_file(input, plan, input.path);
    refuse_what_is_lacking(profile);
    return show({&profile, 1},
                [&] { browses && !profile.events().empty() ? browse(profile) : print(profile); });
  }

  /// The library leaves out callchains that a table cannot have, but the user has asked for them.
  void refuse_what_is_lacking(const ProfileFile& profile) const {
    using Layout = CallGraphOptions::Layout;
    const std::unique_ptr<ReportTables> tables =
        take(list_tables({static_cast<const Profile*>(&profile), 1}, *this));
    if (report.call_graph.layout.value_or(Layout::none) != Layout::none &&
        tables->style().call_graph.layout == Layout::none && tables->size() > 0) {
      throw std::runtime_error(tables->has_callchains()
                                   ? "branches have no callchains for -g to show; add --no-branch-stack"
                                   : profile.name +
                                         " has no callchains for -g to show; record with `perf record -g`");
    }
    if (report.children == true && tables->style().table == Table::branches)
      throw std::runtime_error("branches have no callers for --children to count; add --no-branch-stack");
  }

  void print(ProfileFile& profile) {
    report.preamble = !profile.events().empty();
    report.warn = [&](std::string_view text) { profile.add_warning(text); };
    const Writer writer = writer_of({profile}, *this);
    if (is_json()) return print_json(writer, header ? facts_json(profile) : "");
    print_output(writer, header ? header_text(profile) : "");
  }

  void browse(ProfileFile& profile) {
    browse_files(evlist_subject(*this, [&]() -> Evlist& { return *profile.evlist; }), {&profile, 1});
  }

  int run_total_cycles() {
    if (report.branch_stack == false || report.call_graph.branches || report.call_graph.layout ||
        report.children == true || report.sort || report.fields || report.hierarchy || report.nr_samples) {
      throw UsageError(
          "--total-cycles has its own rows and columns, so it goes with none of -s, -F, -n, -g, --children, "
          "--hierarchy, --branch-history and --no-branch-stack");
    }
    report.subject = Subject::blocks;
    ProfileFile& profile = read_file(input, take_usage(plan_profile(*this)), input.path);
    return show({&profile, 1}, [&] { print(profile); });
  }
};

}  // namespace

Command report_command() {
  const auto report = std::make_shared<Report>();
  return {"report",
          "Show where the samples fell, as perf report does",
          kReportExamples,
          report->flags(),
          [report] { return report->run(); },
          nullptr,
          [report](const std::string& word) { report->take_argument(word); }};
}

}  // namespace cli
