#include "write/text/hists_text.hpp"

#include <fmt/core.h>

#include "write/base/in_order.hpp"
#include "write/base/number_text.hpp"
#include "write/base/printable.hpp"
#include "write/model/tree_allowance.hpp"
#include "write/text/callchain_text.hpp"
#include "write/text/names.hpp"
#include "write/text/namesakes.hpp"
#include "write/text/table.hpp"

namespace PERFHIST_NAMESPACE::write {

namespace {

std::int64_t value_of(const Figure& figure, const Hists& hists, std::uint32_t entry) {
  return figure.is_of_distribution() ? hists.distribution(entry).percentile(figure.percentile)
                                     : figure.counter(hists.entry(entry));
}

/// The widths are perf's.
std::size_t width_of(const Figure& figure) {
  constexpr std::size_t kOfShare = 8, kOfAmount = 12;
  return std::max(figure.is_share ? kOfShare : kOfAmount, std::string_view(figure.header).size());
}

void append_figure(std::string& text, const Column& column, const Listing& listing, std::uint32_t entry,
                   std::uint32_t member, bool has_units) {
  const Hists& hists = listing.hists(member);
  const std::uint32_t index = listing.index_in(member, entry);
  const std::int64_t value = index != kNone ? value_of(*column.figure, hists, index) : 0;
  const Totals& totals = hists.totals();
  if (column.kind == Column::Kind::kUnavailable) {
    text += "N/A";
  } else if (column.figure->is_share) {
    append_percent(text, value, totals.base);
  } else if (has_units && column.figure->is_of_distribution() && listing.unit(member) == "nanoseconds") {
    text += period_text(value, listing.unit(member));
  } else {
    append_integer(text, column.figure->is_of_distribution() ? value : unscaled(value, totals.scale));
  }
}

TableColumn table_column(const Column& column, const Listing& listing, const ReportSettings& settings) {
  if (column.kind == Column::Kind::kKey) {
    const SortKey key = listing.hists().sort_key(column.key);
    return key_column(key, ShownKey(
                               key, listing.size(), settings.callchain.names.get(),
                               [&listing](std::uint32_t entry) { return listing.place(entry).level; },
                               [&listing, type = key.type, index = column.key](std::uint32_t entry) {
                                 return listing.key(entry, index, type);
                               }));
  }
  if (column.kind == Column::Kind::kIpc)
    return text_column(column.header, [](std::string& text, std::uint32_t) { text += "-      -"; });
  const std::size_t width = width_of(*column.figure);
  return figure_column(column.header, width * listing.nr_members(),
                       [&listing, column, width, has_units = settings.separator.empty()](
                           std::string& text, std::uint32_t entry) {
                         append_figure(text, column, listing, entry, 0, has_units);
                         for (std::uint32_t member = 1; member < listing.nr_members(); ++member) {
                           const std::size_t start = text.size();
                           append_figure(text, column, listing, entry, member, has_units);
                           text.insert(start, width - std::min(width - 1, text.size() - start), ' ');
                         }
                       });
}

void append_totals(std::string& text, const Listing& listing, const ReportSettings& settings) {
  append_event_header(text, listing.name(), listing.total(settings.view.relative),
                      listing.nr_members() > 1 ? "events" : "event",
                      settings.mem_mode ? "Total weight " : "Event count (approx.)");
}

}  // namespace

void print_fixed_keys(Output& out, const ViewOptions& view) {
  for (const auto& [key, value] : fixed_keys(view)) {
    out.text().append("# ").append(key).append(": ");
    append_printable(out.text(), value);
    out.line();
  }
}

std::vector<TableColumn> columns_of(const Listing& listing, const HistsView& view) {
  std::vector<TableColumn> columns;
  for (const Column& column : view.fields().columns)
    columns.push_back(table_column(column, listing, view.settings()));
  return columns;
}

void print_hists(Output& out, const Listing& listing, const HistsView& view) {
  const ReportSettings& settings = view.settings();
  const Totals& totals = listing.hists().totals();
  const std::uint32_t nr_levels = listing.hists().nr_levels();
  const std::vector<std::uint32_t> entries = view.shown_entries(
      listing, [&](std::uint32_t entry) { return percent_of(listing.period(entry), totals.base); });
  const TextTable table(
      columns_of(listing, view), entries, settings.separator, nr_levels,
      [&](std::uint32_t entry) { return listing.place(entry).level; }, settings.jobs);
  if (!settings.quiet) {
    append_totals(out.text(), listing, settings);
    out.line("#");
    table.print_header(out);
  }

  const CallchainOptions options = settings.callchain.options();
  const auto print_row = [&](std::size_t row) {
    const std::uint32_t entry = entries[row];
    table.print_row(out, entry);
    if (nr_levels > 1 && listing.place(entry).nr_children > 0) {
      const bool shows_child = row + 1 < entries.size() ? listing.place(entries[row + 1]).parent == entry
                                                        : entries.size() == settings.max_entries;
      if (!shows_child)
        table.print_note(out, entry, fmt::format("no entry >= {:.2f}%", settings.percent_limit));
    }
  };
  const auto has_tree = [&](std::uint32_t entry) {
    if (!view.callchains() || listing.place(entry).nr_children > 0) return false;
    // Skips entries under the threshold. A node can exceed its entry only if the profile has negative
    // periods. The 1 allows for the library rounding the threshold down.
    const double least = static_cast<double>(totals.base) * options.min_percent / 100 - 1;
    return options.mode == CallchainMode::fractal || totals.base != totals.all.period ||
           static_cast<double>(listing.period(entry)) >= least;
  };
  std::vector<std::size_t> rows_with_trees;
  for (std::size_t row = 0; row < entries.size(); ++row) {
    if (has_tree(entries[row])) rows_with_trees.push_back(row);
  }

  CallchainPrinter printer(out, settings.callchain, settings.separator, totals.scale);
  std::size_t next_row = 0, next_tree = 0;
  TreeAllowance allowance(options);
  const auto make_tree = [&](std::size_t tree) {
    const CallchainOptions allowed = allowance.options();
    return std::pair(listing.callchain(entries[rows_with_trees[tree]], allowed), allowed.max_depth);
  };
  const auto print_tree = [&](auto& made) {
    if (made.second != allowance.options().max_depth) made = make_tree(next_tree);  // It was made ahead.
    const std::optional<Callchain>& callchain = made.first;
    const std::size_t row = rows_with_trees[next_tree++];
    while (next_row <= row) print_row(next_row++);
    const bool led_by_symbol = view.fields().led_by_symbol;
    const HistKey symbol = led_by_symbol ? listing.key(entries[row], 0) : HistKey{};
    if (!callchain) return;
    const Weight value = listing.hists().entry(listing.index_in(0, entries[row])).children;
    printer.print_faded(callchain->faded(), value, totals.base);
    allowance.spend_on(*callchain);
    printer.print(*callchain, value, led_by_symbol ? &symbol : nullptr);
  };
  in_order(rows_with_trees.size(), settings.jobs, make_tree, print_tree);
  if (nr_levels == 1)
    table.print_rows(out, std::span(entries).subspan(std::exchange(next_row, entries.size())), settings.jobs);
  while (next_row < entries.size()) print_row(next_row++);
  out.line("\n");
}

}  // namespace PERFHIST_NAMESPACE::write
