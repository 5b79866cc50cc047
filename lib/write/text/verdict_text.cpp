#include "write/text/verdict_text.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <numeric>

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

std::string interval_text(const Verdict& verdict, const Interval& interval) {
  if (!verdict.has_evidence()) return "-";
  return fmt::format("{:+.2f}% to {:+.2f}%", verdict.percent(interval.low), verdict.percent(interval.high));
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

void print_moves_and_paths(Output& out, const Verdict& verdict, Quote quote) {
  for (const Move& move : verdict.moves) out.line("\n" + move_text(verdict, move, quote));
  for (const Finding& finding : verdict.findings) {
    if (const Finding::Line& line = finding.line; line.number != 0) {
      out.line(fmt::format("\nThe line of {} that gained most ({:+.2f}%) is {}:{}",
                           name_text(finding.name, quote), verdict.percent(line.gain), quote(line.file),
                           line.number));
    }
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
  if (!verdict.has_evidence())
    return fmt::format("Too little evidence: give at least {} runs a side.", kMinRuns);
  std::vector<FunctionName> regressed;
  for (const Finding& finding : verdict.findings) {
    if (finding.change == Finding::Change::kRegression) regressed.push_back(finding.name);
  }
  const std::string names = names_text(regressed, quote);
  if (const auto& where = verdict.total_regression; where && where->kind != Attribution::Kind::kFunctions) {
    return fmt::format("Regression of the total, {}.{}", attribution_text(*where, quote),
                       names.empty() ? "" : " It shows in " + names + ".");
  }
  if (!names.empty()) return "Regression in " + names + ".";
  if (verdict.nr_more_runs == 0) return "No regression.";
  return fmt::format(
      "Too little evidence to rule out a regression of {}%: if there is none, that takes about {} more run{} "
      "a side.",
      verdict.criteria.rule_out, verdict.nr_more_runs, verdict.nr_more_runs > 1 ? "s" : "");
}

std::string verdict_method(const Verdict& verdict, Quote quote) {
  const TTest& total = verdict.shown_total;
  std::string text = fmt::format(
      "{} base and {} new runs of {}; {} functions tested for a change of {}% or more.\n"
      "The total{} changed by {:+.2f}% ({}). Percentages are of the base's total.",
      verdict.nr_base_runs, verdict.nr_new_runs, quote(verdict.event), verdict.nr_tested,
      verdict.criteria.min_effect, verdict.is_filtered() ? " of what is shown" : "",
      verdict.percent(total.difference()), interval_text(verdict, interval_of(total)));
  if (verdict.has_evidence())
    text += fmt::format("\nThese runs rule out a regression of more than {:.2f}%.",
                        verdict.percent(verdict.largest_possible));
  if (verdict.has_drift) {
    text += fmt::format(
        "\nMost functions changed by {:+.2f}% together. That is within the machine's drift, and is taken out "
        "of each.",
        100 * (verdict.drift - 1));
  }
  return text;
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
