#include <fmt/core.h>

#include <array>
#include <cctype>
#include <numeric>

#include "compare/verdict.hpp"
#include "json.hpp"
#include "page/markup.hpp"
#include "printable.hpp"
#include "table.hpp"

namespace cli {
namespace {

constexpr std::array kChanges = {"regression", "improvement", "noise"};
constexpr std::array kHeaders = {"Base", "New",     "Change",        "95% interval",
                                 "p",    "Verdict", "Shared Object", "Symbol"};
using Cells = std::array<std::string, kHeaders.size()>;
using Quote = std::string (*)(std::string_view);

/// Any ASCII punctuation can be markup somewhere, and any can be escaped.
std::string escaped_for_markdown(std::string_view name) {
  std::string text;
  for (const char c : printable(name))
    text.append(std::ispunct(static_cast<unsigned char>(c)) != 0 ? "\\" : "").push_back(c);
  return text;
}

const char* change_name(const Verdict& verdict, const Finding& finding) {
  return verdict.has_evidence() ? kChanges.at(static_cast<std::size_t>(finding.change)) : "unknown";
}

std::string interval(const Verdict& verdict, const TTest& test) {
  if (!verdict.has_evidence()) return "-";
  return fmt::format("{:+.2f}% to {:+.2f}%", verdict.percent(test.difference() - test.margin),
                     verdict.percent(test.difference() + test.margin));
}

Cells cells_of(const Verdict& verdict, const Finding& finding, Quote quote) {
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

std::string headline(const Verdict& verdict, Quote quote) {
  if (!verdict.has_evidence())
    return fmt::format("Too little evidence: give at least {} runs a side.", kLeastRuns);
  std::string names;
  for (const Finding& finding : verdict.findings) {
    if (finding.change == Finding::Change::kRegression)
      names.append(names.empty() ? "" : ", ").append(quote(finding.function));
  }
  return names.empty() ? "No regression." : "Regression in " + names + ".";
}

std::string method(const Verdict& verdict, Quote quote) {
  return fmt::format(
      "{} base and {} new runs of {}; {} functions tested for a change of {}% or more.\n"
      "The total changed by {:+.2f}% ({}). Percentages are of the base's total.",
      verdict.nr_base_runs, verdict.nr_new_runs, quote(verdict.event), verdict.nr_tested,
      verdict.criteria.least_effect, verdict.percent(verdict.total.difference()),
      interval(verdict, verdict.total));
}

void print_paths(Output& out, const Verdict& verdict, Quote quote) {
  for (const Finding& finding : verdict.findings) {
    if (finding.path.size() < 2) continue;
    out.text() += fmt::format("\nThe path to {} that gained most ({:+.2f}%):\n", quote(finding.function),
                              verdict.percent(finding.path_gain));
    for (const Finding::PathFrame& frame : finding.path)
      out.text().append(&frame == &finding.path.front() ? "  " : " > ").append(quote(frame.function));
    out.line();
  }
}

void write_test(Json& json, const Verdict& verdict, const TTest& test) {
  json.key("base_period").real(test.base_mean);
  json.key("new_period").real(test.new_mean);
  json.key("change_percent").real(verdict.percent(test.difference()));
  if (!verdict.has_evidence()) return;
  json.key("interval_percent").begin_array();
  json.real(verdict.percent(test.difference() - test.margin));
  json.real(verdict.percent(test.difference() + test.margin));
  json.end_array();
}

}  // namespace

void print_verdict(Output& out, const Verdict& verdict) {
  out.line(headline(verdict, printable) + "\n" + method(verdict, printable));
  if (verdict.findings.empty()) return;
  std::vector<TableColumn> columns;
  for (std::size_t index = 0; index < kHeaders.size(); ++index) {
    const auto append = [&verdict, index](std::string& text, std::uint32_t row) {
      text += cells_of(verdict, verdict.findings[row], printable)[index];
    };
    columns.push_back(index < 3 ? figure_column(kHeaders[index], 8, append)
                                : text_column(kHeaders[index], append));
  }
  std::vector<std::uint32_t> rows(verdict.findings.size());
  std::iota(rows.begin(), rows.end(), 0);
  const Table table(std::move(columns), rows, "");
  out.line();
  table.print_header(out);
  for (const std::uint32_t row : rows) table.print_row(out, row);
  print_paths(out, verdict, printable);
}

void print_verdict_markdown(Output& out, const Verdict& verdict) {
  out.line("**" + headline(verdict, escaped_for_markdown) + "**\n\n" + method(verdict, escaped_for_markdown));
  if (verdict.findings.empty()) return;
  const auto print_row = [&](const auto& cells) {
    for (const auto& cell : cells) out.text().append("| ").append(cell).append(" ");
    out.line("|");
  };
  out.line();
  print_row(kHeaders);
  out.line("|--:|--:|--:|---|---|---|---|---|");
  for (const Finding& finding : verdict.findings) print_row(cells_of(verdict, finding, escaped_for_markdown));
  print_paths(out, verdict, escaped_for_markdown);
}

std::string verdict_html(const Verdict& verdict) {
  std::string html;
  Output out([&](std::string_view text) { html += text; });
  out.line(fmt::format(R"(<section id="verdict" class="{}"><h2>{}</h2><p>{}</p>)",
                       verdict.has_regression() ? "regression" : "", headline(verdict, escaped_for_html),
                       method(verdict, escaped_for_html)));
  const auto print_row = [&](const char* tag, const auto& cells) {
    out.text() += "<tr>";
    for (const auto& cell : cells) out.text().append(tag).append(cell);
    out.line();
  };
  out.line("<table>");
  if (!verdict.findings.empty()) print_row("<th>", kHeaders);
  for (const Finding& finding : verdict.findings)
    print_row("<td>", cells_of(verdict, finding, escaped_for_html));
  out.text() += R"(</table><p class="paths">)";
  print_paths(out, verdict, escaped_for_html);
  out.line("</p></section>");
  out.flush();
  return html;
}

void print_verdict_json(Output& out, const Verdict& verdict) {
  Json json(out);
  json.begin_object();
  json.key("verdict").string(!verdict.has_evidence()    ? "too_little_evidence"
                             : verdict.has_regression() ? "regression"
                                                        : "no_regression");
  json.key("event").string(verdict.event);
  json.key("unit").string(verdict.unit);
  json.key("base_runs").integer(static_cast<std::int64_t>(verdict.nr_base_runs));
  json.key("new_runs").integer(static_cast<std::int64_t>(verdict.nr_new_runs));
  json.key("lost_samples").integer(static_cast<std::int64_t>(verdict.lost_samples));
  json.key("functions_tested").integer(static_cast<std::int64_t>(verdict.nr_tested));
  json.key("total").begin_object();
  write_test(json, verdict, verdict.total);
  json.end_object();
  json.key("functions").begin_array();
  for (const Finding& finding : verdict.findings) {
    json.begin_object();
    json.key("dso").string(finding.dso);
    json.key("function").string(finding.function);
    json.key("verdict").string(change_name(verdict, finding));
    write_test(json, verdict, finding.test);
    if (verdict.has_evidence()) json.key("p").real(finding.adjusted_p);
    if (!finding.path.empty()) {
      json.key("path_gain_percent").real(verdict.percent(finding.path_gain));
      json.key("frames").begin_array();
      for (auto frame = finding.path.rbegin(); frame != finding.path.rend(); ++frame) {
        json.begin_object();
        json.key("function").string(frame->function);
        json.key("dso").string(frame->dso);
        json.end_object();
      }
      json.end_array();
    }
    json.end_object();
  }
  json.end_array();
  json.end_object();
  out.line();
}

}  // namespace cli
