#include "write/page/verdict_section.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <vector>

#include "analysis/verdict/verdict.hpp"
#include "write/page/markup.hpp"
#include "write/text/verdict_text.hpp"

namespace PERFHIST_NAMESPACE::write {

double base_per_run(const Verdict& verdict) { return verdict.total.test.base_mean; }

double effective_runs(const Verdict& verdict, std::size_t side) {
  return static_cast<double>(verdict.kept_runs.at(side).size());
}

std::string verdict_html(const Verdict& verdict, FunctionIds& ids) {
  const char* outcome =
      std::array{"unknown", "pass", "regression"}.at(static_cast<std::size_t>(verdict.outcome()));
  std::string html =
      fmt::format(R"(<section id="verdict" class="{}"><h2>{}</h2><p>{}</p>)", outcome,
                  verdict_headline(verdict, escaped_for_html), verdict_method(verdict, escaped_for_html));
  for (const Finding& finding : verdict.findings) {
    if (finding.line.number != 0) html += "<p>" + line_text(verdict, finding, escaped_for_html) + "</p>";
    if (finding.path.size() < 2) continue;
    std::vector<std::uint32_t> path;
    for (const FunctionName& frame : finding.path) path.push_back(ids.of(frame.function, frame.dso));
    html += fmt::format(R"(<p>{} <button class="link" data-path="{}">{}</button></p>)",
                        path_heading(verdict, finding, escaped_for_html), fmt::join(path, "."),
                        path_text(finding, escaped_for_html));
  }
  html += "<div><table>";
  const auto add_row = [&](const char* tag, const auto& cells) {
    html += fmt::format("\n<tr>{}{}", tag, fmt::join(cells, tag));
  };
  if (!verdict.findings.empty()) add_row("<th>", kFindingHeaders);
  for (const Finding& finding : verdict.findings) {
    FindingCells cells = finding_cells(verdict, finding, escaped_for_html);
    cells.back() = fmt::format(R"(<button class="link" data-function="{}">{}</button>)",
                               ids.of(finding.name.function, finding.name.dso), cells.back());
    add_row("<td>", cells);
  }
  html += "</table>\n";
  for (const Move& move : verdict.moves) html += "<p>" + move_text(verdict, move, escaped_for_html) + "</p>";
  return html + "</div></section>";
}

}  // namespace PERFHIST_NAMESPACE::write
