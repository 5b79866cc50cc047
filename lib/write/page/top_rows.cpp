#include "write/page/top_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

#include "perfhist/text.hpp"
#include "write/page/markup.hpp"

namespace PERFHIST_NAMESPACE::write {

std::string top_rows_html(std::span<const FunctionPeriods> functions, const FunctionIds& ids,
                          std::span<const double> bases) {
  constexpr std::size_t kRows = 30;  // About one screen.
  const bool is_diff = bases.size() > 1;
  const auto percent = [](std::int64_t period, double base) {
    return base != 0 ? 100 * static_cast<double>(period) / base : 0;
  };
  const auto self = [&](std::uint32_t id) { return percent(functions[id].last_self, bases.back()); };
  const auto total = [&](std::uint32_t id) { return percent(functions[id].last_total, bases.back()); };
  const auto change = [&](std::uint32_t id) {
    return self(id) - (is_diff ? percent(functions[id].first_self, bases.front()) : 0);
  };
  std::vector<std::uint32_t> ranked;
  for (std::uint32_t id = 0; id < functions.size(); ++id) {
    if (functions[id].first_self != 0 || functions[id].last_self != 0 || functions[id].last_total != 0)
      ranked.push_back(id);
  }
  const auto top = std::span(ranked).first(std::min(ranked.size(), kRows));
  std::ranges::partial_sort(ranked, ranked.begin() + std::ssize(top), {}, [&](std::uint32_t id) {
    return std::tuple(-std::abs(change(id)), -std::abs(total(id)), std::string_view(ids.name(id)),
                      std::string_view(ids.dso(id)));
  });

  std::string html = fmt::format("<thead><tr>{}<th>Self<th>Total<th>Function<th>Object</thead>\n<tbody>\n",
                                 is_diff ? "<th>Change" : "");
  for (const std::uint32_t id : top) {
    html += is_diff ? fmt::format("<tr><td>{:+.2f}%", change(id)) : "<tr>";
    html += fmt::format("<td>{:.2f}%<td>{:.2f}%<td>{}<td>{}\n", self(id), total(id),
                        escaped_for_html(short_name(ids.name(id))), escaped_for_html(ids.dso(id)));
  }
  return html + "</tbody>";
}

}  // namespace PERFHIST_NAMESPACE::write
