#include "report/page/markup.hpp"

#include <fmt/core.h>

#include "report/base/printable.hpp"
#include "report/page/scope.hpp"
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

std::string verdict_html(const Verdict& verdict) {
  std::string html;
  Output out([&](std::string_view text) { html += text; });
  out.line(fmt::format(R"(<section id="verdict" class="{}"><h2>{}</h2><p>{}</p>)",
                       verdict.has_regression() ? "regression" : "",
                       verdict_headline(verdict, escaped_for_html),
                       verdict_method(verdict, escaped_for_html)));
  const auto print_row = [&](const char* tag, const auto& cells) {
    out.text() += "<tr>";
    for (const auto& cell : cells) out.text().append(tag).append(cell);
    out.line();
  };
  out.line("<table>");
  if (!verdict.findings.empty()) print_row("<th>", kFindingHeaders);
  for (const Finding& finding : verdict.findings)
    print_row("<td>", finding_cells(verdict, finding, escaped_for_html));
  out.text() += R"(</table><p class="paths">)";
  print_regressed_paths(out, verdict, escaped_for_html);
  out.line("</p></section>");
  out.flush();
  return html;
}

}  // namespace PERFHIST_NAMESPACE::report
