#include "write/page/markup.hpp"

#include <fmt/core.h>

#include "write/base/printable.hpp"
#include "write/text/verdict_text.hpp"

namespace PERFHIST_NAMESPACE::write {

std::string escaped_for_html(std::string_view text) {
  std::string html;
  for (const char c : printable(text)) {
    const bool is_markup = c == '<' || c == '>' || c == '&' || c == '"';
    html += is_markup ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return html;
}

std::string verdict_html(const Verdict& verdict, FunctionIds& ids) {
  const char* outcome = std::array{"unknown", "pass", "regression"}.at(verdict.outcome());
  std::string html =
      fmt::format(R"(<section id="verdict" class="{}"><h2>{}</h2><p>{}</p><table>)", outcome,
                  verdict_headline(verdict, escaped_for_html), verdict_method(verdict, escaped_for_html));
  const auto add_row = [&](const char* tag, const auto& cells) {
    html += "\n<tr>";
    for (const auto& cell : cells) html.append(tag).append(cell);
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
  for (const Finding& finding : verdict.findings) {
    if (finding.path.size() < 2) continue;
    std::string path;
    for (const FunctionName& frame : finding.path)
      path.append(path.empty() ? "" : ".").append(std::to_string(ids.of(frame.function, frame.dso)));
    html += fmt::format(R"(<p>{} <button class="link" data-path="{}">{}</button></p>)",
                        path_heading(verdict, finding, escaped_for_html), path,
                        path_text(finding, escaped_for_html));
  }
  return html + "</section>";
}

}  // namespace PERFHIST_NAMESPACE::write
