#include "report/text/verdict_text.hpp"

#include <fmt/core.h>

#include <array>
#include <cctype>
#include <numeric>

#include "report/base/printable.hpp"
#include "report/text/table.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

/// Escapes all ASCII punctuation, as Markdown allows, because any of it can be markup somewhere.
std::string escaped_for_markdown(std::string_view name) {
  std::string text;
  for (const char c : printable(name))
    text.append(std::ispunct(static_cast<unsigned char>(c)) != 0 ? "\\" : "").push_back(c);
  return text;
}

std::string interval(const Verdict& verdict, const TTest& test) {
  if (!verdict.has_evidence()) return "-";
  return fmt::format("{:+.2f}% to {:+.2f}%", verdict.percent(test.difference() - test.margin),
                     verdict.percent(test.difference() + test.margin));
}

void print_regressed_paths(Output& out, const Verdict& verdict, Quote quote) {
  for (const Finding& finding : verdict.findings) {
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
          interval(verdict, test),
          verdict.has_evidence() ? fmt::format("{:.2g}", finding.adjusted_p) : "-",
          change_name(verdict, finding),
          quote(finding.dso),
          quote(finding.function)};
}

std::string verdict_headline(const Verdict& verdict, Quote quote) {
  if (!verdict.has_evidence())
    return fmt::format("Too little evidence: give at least {} runs a side.", kLeastRuns);
  std::string names;
  for (const Finding& finding : verdict.findings) {
    if (finding.change == Finding::Change::kRegression)
      names.append(names.empty() ? "" : ", ").append(quote(finding.function));
  }
  return names.empty() ? "No regression." : "Regression in " + names + ".";
}

std::string verdict_method(const Verdict& verdict, Quote quote) {
  return fmt::format(
      "{} base and {} new runs of {}; {} functions tested for a change of {}% or more.\n"
      "The total changed by {:+.2f}% ({}). Percentages are of the base's total.",
      verdict.nr_base_runs, verdict.nr_new_runs, quote(verdict.event), verdict.nr_tested,
      verdict.criteria.least_effect, verdict.percent(verdict.total.difference()),
      interval(verdict, verdict.total));
}

std::string path_heading(const Verdict& verdict, const Finding& finding, Quote quote) {
  return fmt::format("The path to {} that gained most ({:+.2f}%):", quote(finding.function),
                     verdict.percent(finding.path_gain));
}

std::string path_text(const Finding& finding, Quote quote) {
  std::string text;
  for (const Finding::PathFrame& frame : finding.path)
    text.append(text.empty() ? "" : " > ").append(quote(frame.function));
  return text;
}

void print_verdict(Output& out, const Verdict& verdict) {
  out.line(verdict_headline(verdict, printable) + "\n" + verdict_method(verdict, printable));
  if (verdict.findings.empty()) return;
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
  const Table table(std::move(columns), rows, "");
  out.line();
  table.print_header(out);
  for (const std::uint32_t row : rows) table.print_row(out, row);
  print_regressed_paths(out, verdict, printable);
}

void print_verdict_markdown(Output& out, const Verdict& verdict) {
  out.line("**" + verdict_headline(verdict, escaped_for_markdown) + "**\n\n" +
           verdict_method(verdict, escaped_for_markdown));
  if (verdict.findings.empty()) return;
  const auto print_row = [&](const auto& cells) {
    for (const auto& cell : cells) out.text().append("| ").append(cell).append(" ");
    out.line("|");
  };
  out.line();
  print_row(kFindingHeaders);
  out.line("|--:|--:|--:|---|---|---|---|---|");
  for (const Finding& finding : verdict.findings)
    print_row(finding_cells(verdict, finding, escaped_for_markdown));
  print_regressed_paths(out, verdict, escaped_for_markdown);
}

}  // namespace PERFHIST_NAMESPACE::report
