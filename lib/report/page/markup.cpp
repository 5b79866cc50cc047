#include "report/page/markup.hpp"

#include <fmt/core.h>

#include "report/base/printable.hpp"
#include "report/text/verdict_text.hpp"

namespace PERFHIST_NAMESPACE::report {

std::string escaped_for_html(std::string_view text) {
  std::string html;
  for (const char c : printable(text)) {
    const bool is_markup = c == '<' || c == '>' || c == '&' || c == '"';
    html += is_markup ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return html;
}

std::string top_rows_html(const Diff<Hists>& functions, std::span<const double> bases) {
  constexpr std::size_t kRows = 30;
  const std::uint32_t last = functions.nr_sides() - 1;
  const auto percent = [&](std::uint32_t entry, std::uint32_t side, std::int64_t ph_hist_value::* figure) {
    const std::uint32_t own = functions.value(entry, side).index;
    if (own == PH_NONE || bases[side] == 0) return 0.0;
    return 100 * static_cast<double>(functions.side(side).value(own).*figure) / bases[side];
  };
  const auto change = [&](std::uint32_t entry) {
    return percent(entry, last, &ph_hist_value::period) -
           (last > 0 ? percent(entry, 0, &ph_hist_value::period) : 0);
  };
  std::vector<std::pair<double, std::uint32_t>> ranked;
  for (std::uint32_t entry = 0; entry < functions.size(); ++entry)
    ranked.emplace_back(-std::abs(change(entry)), entry);
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), kRows));

  std::string html = fmt::format("<thead><tr>{}<th>Self<th>Total<th>Function<th>Object</thead>\n<tbody>\n",
                                 last > 0 ? "<th>Change" : "");
  for (const auto& [rank, entry] : ranked) {
    const auto [hists, index] = functions.source(entry);
    html += last > 0 ? fmt::format("<tr><td>{:+.2f}%", change(entry)) : "<tr>";
    html +=
        fmt::format("<td>{:.2f}%<td>{:.2f}%<td>{}<td>{}\n", percent(entry, last, &ph_hist_value::period),
                    percent(entry, last, &ph_hist_value::children_period),
                    escaped_for_html(hists.key(index, 1).text), escaped_for_html(hists.key(index, 0).text));
  }
  return html + "</tbody>";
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

}  // namespace PERFHIST_NAMESPACE::report
