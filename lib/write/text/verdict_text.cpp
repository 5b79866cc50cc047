#include "write/text/verdict_text.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <numeric>

#include "write/base/duration_text.hpp"
#include "write/base/printable.hpp"
#include "write/text/table.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

/// Escapes all ASCII punctuation, as Markdown allows, because any of it can be markup somewhere.
std::string escaped_for_markdown(std::string_view name) {
  std::string text;
  for (const char c : printable(name))
    text.append(std::ispunct(static_cast<unsigned char>(c)) != 0 ? "\\" : "").push_back(c);
  return text;
}

/// In percent of the base of `whole`.
std::string interval_text(const Verdict& verdict, const Interval& interval, const TTest& whole) {
  if (!verdict.has_enough_runs()) return "-";
  const auto [low, high] = Verdict::percents_of_base(interval, whole);
  return fmt::format("{:+.2f}% to {:+.2f}%", low, high);
}

std::string interval_text(const Verdict& verdict, const Interval& interval) {
  return interval_text(verdict, interval, verdict.total.test);
}

std::string name_text(const FunctionName& name, Quote quote) {
  return quote(name.file.empty() ? name.function : name.function + " (" + name.file + ")");
}

std::string names_text(std::span<const FunctionName> names, Quote quote) {
  constexpr std::size_t kMostNames = 5;
  std::vector<std::string> quoted;
  for (const FunctionName& name : names.first(std::min(names.size(), kMostNames)))
    quoted.push_back(name_text(name, quote));
  const std::string text = fmt::to_string(fmt::join(quoted, ", "));
  return names.size() > kMostNames ? fmt::format("{} and {} more", text, names.size() - kMostNames) : text;
}

std::string attribution_text(const Attribution& where, Quote quote) {
  switch (where.kind) {
    case Attribution::Kind::kObject: return "in the object " + quote(where.name.dso);
    case Attribution::Kind::kCaller: return "under " + quote(where.name.function);
    case Attribution::Kind::kEven: return "spread evenly";
    default: return "spread over many functions";
  }
}

std::string names_with(const Verdict& verdict, Finding::Change change, Quote quote) {
  std::vector<FunctionName> names;
  for (const Finding& finding : verdict.findings) {
    if (finding.change == change) names.push_back(finding.name);
  }
  return names_text(names, quote);
}

std::string regression_text(const Verdict& verdict, Quote quote) {
  const std::string names = names_with(verdict, Finding::Change::kRegression, quote),
                    shown = names.empty() ? "" : " It shows in " + names + ".";
  if (verdict.gain_of_waiting() != 0) {
    std::vector<std::string> waits;
    waits.reserve(verdict.waits.size());
    for (const Wait& wait : verdict.waits)
      waits.push_back(fmt::format("{} (+{})", quote(wait.name.function), duration_text(wait.gain)));
    if (!waits.empty() || names.empty()) {
      return fmt::format("Regression of the elapsed time: it waits longer{}{}.{}",
                         waits.empty() ? "" : " in ", fmt::join(waits, ", "), shown);
    }
  }
  if (const auto& where = verdict.total_regression; where && where->kind != Attribution::Kind::kFunctions)
    return fmt::format("Regression of the total, {}.{}", attribution_text(*where, quote), shown);
  if (!names.empty()) return "Regression in " + names + ".";
  return verdict.cpu_time && verdict.cpu_time->is_regression ? "Regression of the CPU time."
                                                             : "Regression of the elapsed time.";
}

std::string doubt_text(const Verdict& verdict, Quote quote) {
  const std::string more =
      fmt::format("{} more run{} a side", verdict.nr_more_runs, verdict.nr_more_runs > 1 ? "s" : "");
  switch (verdict.doubt) {
    case Doubt::kNone: break;
    case Doubt::kFewRuns: return fmt::format("Too little evidence: give at least {} runs a side.", kMinRuns);
    case Doubt::kUnsoundRuns:
      return fmt::format(
          "Too little evidence: fewer than {} runs of a side have all their samples. Record with a lower -F.",
          kMinRuns);
    case Doubt::kBetweenLooks: return "Too little evidence until the next look, after " + more + ".";
    case Doubt::kMayBeInlined:
      return fmt::format(
          "Too little evidence about {}, which gained what other functions lost. That may be inlining, as "
          "debug "
          "information would show; more runs will not.",
          names_with(verdict, Finding::Change::kMayBeInlined, quote));
    case Doubt::kNotRuledOut:
      return fmt::format(
          "Too little evidence to rule out a regression of {}%: if there is none, that takes about {}.",
          verdict.criteria.rule_out, more);
    case Doubt::kOnlyRelative:
      return fmt::format(
          "Too little evidence about {}, which gained against the other functions, but those may have got "
          "faster. "
          "Try {}.",
          names_with(verdict, Finding::Change::kOnlyRelative, quote), more);
    case Doubt::kSlowRuns:
      return fmt::format(
          "Too little evidence: the new build is as fast in most runs, but far slower in some. Try {}.",
          more);
  }
  return verdict.elapsed && !verdict.judges_costs
             ? "No regression in what the filters leave. The elapsed and CPU time are not judged."
             : "No regression.";
}

/// The lines about what the runs took, if that is known.
std::string costs_text(const Verdict& verdict) {
  std::string text;
  for (const auto& [name, whole] :
       {std::pair("elapsed time", &verdict.elapsed), {"CPU time", &verdict.cpu_time}}) {
    if (!whole->has_value()) continue;
    const TTest& test = whole->value().test;
    text += fmt::format("\nThe {} changed by {:+.2f}% ({}), from {} to {}.", name,
                        Verdict::percent_of_base(test.difference(), test),
                        interval_text(verdict, whole->value().interval, test), duration_text(test.base_mean),
                        duration_text(test.new_mean));
  }
  if (verdict.peak_bytes) {
    constexpr double kMebibyte = 1 << 20;
    const TTest& test = verdict.peak_bytes->test;
    text += fmt::format("\nThe peak memory changed by {:+.2f}%, from {:.1f} MiB to {:.1f} MiB.",
                        Verdict::percent_of_base(test.difference(), test), test.base_mean / kMebibyte,
                        test.new_mean / kMebibyte);
  }
  return text;
}

void print_moves_and_paths(Output& out, const Verdict& verdict, Quote quote) {
  for (const Move& move : verdict.moves) out.line("\n" + move_text(verdict, move, quote));
  for (const Finding& finding : verdict.findings) {
    if (finding.line.number != 0) out.line("\n" + line_text(verdict, finding, quote));
    if (finding.path.size() > 1)
      out.line("\n" + path_heading(verdict, finding, quote) + "\n  " + path_text(finding, quote));
  }
}

}  // namespace

FindingCells finding_cells(const Verdict& verdict, const Finding& finding, Quote quote) {
  const TTest& test = finding.test;
  return {fmt::format("{:.2f}%", verdict.percent(test.base_mean)),
          fmt::format("{:.2f}%", verdict.percent(test.new_mean)),
          fmt::format("{:+.2f}%", verdict.percent(test.difference())),
          interval_text(verdict, finding.interval),
          verdict.has_evidence() ? fmt::format("{:.2g}", finding.adjusted_p) : "-",
          change_name(verdict, finding),
          quote(finding.name.dso),
          name_text(finding.name, quote)};
}

std::string verdict_headline(const Verdict& verdict, Quote quote) {
  const double fall = -verdict.percent(verdict.shown_total.test.difference());
  const bool has_fallen = verdict.has_evidence() && !verdict.has_few_samples &&
                          verdict.shown_total.interval.high < 0 && fall >= verdict.criteria.min_effect;
  return (has_fallen ? fmt::format("The total fell by {:.2f}%. ", fall) : "") +
         (verdict.outcome() == Outcome::regression ? regression_text(verdict, quote)
                                                   : doubt_text(verdict, quote));
}

std::string verdict_method(const Verdict& verdict, Quote quote) {
  std::string text;
  if (verdict.is_user_only) {
    text = verdict.cpu_time
               ? "The samples are of user code only, so the kernel shows only in the two times.\n"
               : "This verdict is of user code only: the kernel was not sampled.\n";
  }
  text += fmt::format("{} base and {} new runs of {}; {} function{} tested for a change of {}% or more.\n",
                      verdict.nr_base_runs, verdict.nr_new_runs, quote(verdict.event), verdict.nr_tested,
                      verdict.nr_tested != 1 ? "s" : "", verdict.criteria.min_effect);
  if (verdict.nr_unsound_runs != 0) {
    text += fmt::format("{} of the runs were throttled or lost samples, and are no evidence.\n",
                        verdict.nr_unsound_runs);
  }
  text += fmt::format("The total{} changed by {:+.2f}% ({}). Percentages are of the base's total",
                      verdict.is_filtered() ? " of what is shown" : "",
                      verdict.percent(verdict.shown_total.test.difference()),
                      interval_text(verdict, verdict.shown_total.interval));
  const auto& [base, changed] = verdict.kept_runs;
  if (verdict.is_paired) {
    text += fmt::format(", in the middle {} pairs of runs", base.size());
  } else if (base.size() + changed.size() < verdict.nr_base_runs + verdict.nr_new_runs) {
    text += fmt::format(", in the fastest {} and {} runs", base.size(), changed.size());
  }
  text += "." + costs_text(verdict);
  if (verdict.has_few_samples)
    text += "\nThe runs have too few samples to bound, so the two times stand for them.";
  if (verdict.has_evidence() && verdict.outcome() != Outcome::regression)
    text += fmt::format("\nThese runs rule out a regression of more than {:.2f}%.", verdict.largest_possible);
  return text;
}

std::string line_text(const Verdict& verdict, const Finding& finding, Quote quote) {
  return fmt::format("The line of {} that gained most ({:+.2f}%) is {}:{}", name_text(finding.name, quote),
                     verdict.percent(finding.line.gain), quote(finding.line.file), finding.line.number);
}

std::string move_text(const Verdict& verdict, const Move& move, Quote quote) {
  return fmt::format("{:.2f}% moved from {} to {}. The net change is {:+.2f}% ({}).",
                     verdict.percent(move.period), names_text(move.from, quote), names_text(move.to, quote),
                     verdict.percent(move.net.difference()), interval_text(verdict, move.interval));
}

std::string path_heading(const Verdict& verdict, const Finding& finding, Quote quote) {
  return fmt::format("The path to {} that gained most ({:+.2f}%):", name_text(finding.name, quote),
                     verdict.percent(finding.path_gain));
}

std::string path_text(const Finding& finding, Quote quote) {
  std::vector<std::string> frames;
  frames.reserve(finding.path.size());
  for (const FunctionName& frame : finding.path) frames.push_back(quote(frame.function));
  return fmt::to_string(fmt::join(frames, " > "));
}

void print_verdict(Output& out, const Verdict& verdict) {
  out.line(verdict_headline(verdict, printable) + "\n" + verdict_method(verdict, printable));
  if (verdict.findings.empty()) return print_moves_and_paths(out, verdict, printable);
  std::vector<TableColumn> columns;
  for (std::size_t index = 0; index < kFindingHeaders.size(); ++index) {
    const auto append = [&verdict, index](std::string& text, std::uint32_t row) {
      text += finding_cells(verdict, verdict.findings[row], printable)[index];
    };
    columns.push_back(index < 3 ? figure_column(kFindingHeaders[index], 8, append)
                                : text_column(kFindingHeaders[index], append));
  }
  std::vector<std::uint32_t> rows(verdict.findings.size());
  std::iota(rows.begin(), rows.end(), 0);
  const TextTable table(std::move(columns), rows, "");
  out.line();
  table.print_header(out);
  for (const std::uint32_t row : rows) table.print_row(out, row);
  print_moves_and_paths(out, verdict, printable);
}

void print_verdict_markdown(Output& out, const Verdict& verdict) {
  out.line("**" + verdict_headline(verdict, escaped_for_markdown) + "**\n\n" +
           verdict_method(verdict, escaped_for_markdown));
  if (verdict.findings.empty()) return print_moves_and_paths(out, verdict, escaped_for_markdown);
  const auto print_row = [&](const auto& cells) { out.line(fmt::format("| {} |", fmt::join(cells, " | "))); };
  out.line();
  print_row(kFindingHeaders);
  out.line("|--:|--:|--:|---|---|---|---|---|");
  for (const Finding& finding : verdict.findings)
    print_row(finding_cells(verdict, finding, escaped_for_markdown));
  print_moves_and_paths(out, verdict, escaped_for_markdown);
}

}  // namespace PERFHIST_NAMESPACE::write
