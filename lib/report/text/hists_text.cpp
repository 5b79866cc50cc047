#include "report/text/hists_text.hpp"

#include <fmt/core.h>

#include "report/base/in_order.hpp"
#include "report/base/numbers.hpp"
#include "report/base/printable.hpp"
#include "report/model/tree_allowance.hpp"
#include "report/text/callchain_text.hpp"
#include "report/text/names.hpp"
#include "report/text/namesakes.hpp"
#include "report/text/table.hpp"

namespace PERFHIST_NAMESPACE::report {

namespace {

void append_figure(std::string& text, const Column& column, const Listing& listing, std::uint32_t entry,
                   std::uint32_t member) {
  const std::int64_t value = listing.value(entry, member).*column.figure->member;
  const ph_hists_info& info = listing.hists(member).info();
  if (column.kind == Column::Kind::kUnavailable) {
    text += "N/A";
  } else if (column.figure->is_share) {
    append_percent(text, value, info.base);
  } else {
    append_integer(text, column.figure->is_of_distribution ? value : unscaled(value, info.scale));
  }
}

TableColumn table_column(const Column& column, const Listing& listing) {
  if (column.kind == Column::Kind::kKey) {
    const ph_sort_key key = listing.hists().sort_key(column.key);
    return key_column(
        key, ShownKey(
                 key, listing.size(), [&listing](std::uint32_t entry) { return listing.entry(entry).level; },
                 [&listing, key, index = column.key](std::uint32_t entry) {
                   return listing.key(entry, key, index);
                 }));
  }
  if (column.kind == Column::Kind::kIpc)
    return text_column(column.header, [](std::string& text, std::uint32_t) { text += "-      -"; });
  const std::size_t width = column.figure->width;
  return figure_column(column.header, width * listing.nr_members(),
                       [&listing, column, width](std::string& text, std::uint32_t entry) {
                         append_figure(text, column, listing, entry, 0);
                         for (std::uint32_t member = 1; member < listing.nr_members(); ++member) {
                           const std::size_t start = text.size();
                           append_figure(text, column, listing, entry, member);
                           text.insert(start, width - std::min(width - 1, text.size() - start), ' ');
                         }
                       });
}

void append_totals(std::string& text, const Listing& listing, const HistsSettings& settings) {
  std::int64_t count = 0, period = 0;
  for (std::uint32_t member = 0; member < listing.nr_members(); ++member) {
    const ph_hists_info& info = listing.hists(member).info();
    count =
        saturated_sum(count, unscaled(settings.view.relative ? info.visible_count : info.count, info.scale));
    period = saturated_sum(period,
                           unscaled(settings.view.relative ? info.visible_period : info.period, info.scale));
  }
  append_event_header(text, listing.name(), count, period, listing.nr_members() > 1 ? "events" : "event",
                      settings.fields.mem_mode ? "Total weight " : "Event count (approx.)");
}

}  // namespace

void print_fixed_keys(Output& out, const FilterSettings& filters) {
  for (const auto& [key, value] : filters.fixed_keys()) {
    out.text().append("# ").append(key).append(": ");
    append_printable(out.text(), value);
    out.line();
  }
}

std::vector<TableColumn> columns_of(const Listing& listing, const HistsView& view) {
  std::vector<TableColumn> columns;
  for (const Column& column : view.fields().columns) columns.push_back(table_column(column, listing));
  return columns;
}

void print_hists(Output& out, const Listing& listing, const HistsView& view, const TextStyle& style) {
  const ph_hists_info& info = listing.hists().info();
  const std::vector<std::uint32_t> entries = view.shown_entries(
      listing, listing.size(),
      [&](std::uint32_t entry) { return percent_of(listing.value(entry).children_period, info.base); });
  const Table table(
      columns_of(listing, view), entries, style.separator, info.nr_levels,
      [&](std::uint32_t entry) { return listing.entry(entry).level; }, style.jobs);
  if (style.headers) {
    append_totals(out.text(), listing, view.settings());
    out.line("#");
    table.print_header(out);
  }

  const ph_callchain_opts opts = view.settings().callchain.opts();
  const auto print_row = [&](std::size_t row) {
    const std::uint32_t entry = entries[row];
    table.print_row(out, entry);
    if (info.nr_levels > 1 && listing.entry(entry).nr_children > 0) {
      const bool shows_child = row + 1 < entries.size() ? listing.entry(entries[row + 1]).parent == entry
                                                        : entries.size() == view.settings().max_entries;
      if (!shows_child)
        table.print_note(out, entry, fmt::format("no entry >= {:.2f}%", view.settings().percent_limit));
    }
  };
  const auto has_tree = [&](std::uint32_t entry) {
    if (!view.callchains() || listing.entry(entry).nr_children > 0) return false;
    // Skips entries under the threshold. A node can exceed its entry only if the profile has negative
    // periods. The 1 allows for the library rounding the threshold down.
    const double least = static_cast<double>(info.base) * opts.min_percent / 100 - 1;
    return opts.mode == PH_CALLCHAIN_FRACTAL || info.base != info.period ||
           static_cast<double>(listing.value(entry).children_period) >= least;
  };
  std::vector<std::size_t> rows_with_trees;
  for (std::size_t row = 0; row < entries.size(); ++row) {
    if (has_tree(entries[row])) rows_with_trees.push_back(row);
  }

  CallchainPrinter printer(out, view.settings().callchain, style.separator, info.scale);
  std::size_t next_row = 0, next_tree = 0;
  TreeAllowance allowance(opts);
  const auto make_tree = [&](std::size_t tree) {
    const ph_callchain_opts allowed = allowance.opts();
    return std::pair(listing.callchain(entries[rows_with_trees[tree]], allowed), allowed.max_depth);
  };
  const auto print_tree = [&](auto& made) {
    if (made.second != allowance.opts().max_depth) made = make_tree(next_tree);  // It was made ahead.
    const std::optional<Callchain>& callchain = made.first;
    const std::size_t row = rows_with_trees[next_tree++];
    while (next_row <= row) print_row(next_row++);
    const bool led_by_symbol = view.fields().led_by_symbol;
    const ph_hist_key symbol = led_by_symbol ? listing.key(entries[row], {}, 0) : ph_hist_key{};
    if (!callchain) return;
    const ph_hist_value value = listing.value(entries[row]);
    printer.print_faded(value, info.base);
    allowance.spend_on(*callchain);
    printer.print(*callchain, value, led_by_symbol ? &symbol : nullptr);
  };
  in_order(rows_with_trees.size(), style.jobs, make_tree, print_tree);
  if (info.nr_levels == 1)
    table.print_rows(out, std::span(entries).subspan(std::exchange(next_row, entries.size())), style.jobs);
  while (next_row < entries.size()) print_row(next_row++);
  out.line("\n");
}

}  // namespace PERFHIST_NAMESPACE::report
