#include <fmt/core.h>

#include "callchain_text.hpp"
#include "hists_output.hpp"
#include "names.hpp"
#include "numbers.hpp"
#include "printable.hpp"
#include "table.hpp"

namespace cli {

namespace {

TableColumn table_column(const Column& column, const Hists& hists) {
  if (column.kind == Column::Kind::kKey) {
    return key_column(hists.sort_key(column.key),
                      [&hists, key = column.key](std::uint32_t entry) { return hists.key(entry, key); });
  }
  if (column.kind == Column::Kind::kIpc)
    return text_column(column.header, [](std::string& text, std::uint32_t) { text += "-      -"; });
  return figure_column(column.header, column.figure->width,
                       [&hists, column](std::string& text, std::uint32_t entry) {
                         const std::int64_t value = hists.value(entry).*column.figure->member;
                         if (column.kind == Column::Kind::kUnavailable) {
                           text += "N/A";
                         } else if (column.figure->is_share) {
                           append_percent(text, value, hists.info().base);
                         } else {
                           append_integer(text, unscaled(value, hists.info().scale));
                         }
                       });
}

}  // namespace

Flag separator_flag(std::string& separator) {
  return {"-t,--field-separator", "TEXT", "Put this between columns; in a name it becomes a dot",
          [&separator](const std::string& value) {
            if (value.starts_with('.'))
              throw UsageError("a dot cannot separate fields, as they contain dots");
            separator = value;
          }};
}

void print_fixed_keys(Output& out, const FilterFlags& filters) {
  for (const auto& [key, value] : filters.fixed_keys()) {
    out.text().append("# ").append(key).append(": ");
    append_printable(out.text(), value);
    out.line();
  }
}

void print_hists(Output& out, const char* event, const Hists& hists, const HistsView& view,
                 const TextStyle& style) {
  const ph_hists_info& info = hists.info();
  const std::vector<std::uint32_t> entries = view.shown_entries(hists);
  std::vector<TableColumn> columns;
  for (const Column& column : view.fields().columns) columns.push_back(table_column(column, hists));
  const Table table(std::move(columns), entries, style.separator, info.nr_levels,
                    [&](std::uint32_t entry) { return hists.entry(entry).level; });
  if (style.headers) {
    const bool relative = view.flags().view.relative;
    append_event_header(out.text(), event, unscaled(relative ? info.visible_count : info.count, info.scale),
                        unscaled(relative ? info.visible_period : info.period, info.scale));
    out.line("#");
    table.print_header(out);
  }

  const ph_callchain_opts opts = view.flags().callchain.opts();
  CallchainPrinter printer(out, view.flags().callchain, style.separator, info.scale);
  for (std::size_t row = 0; row < entries.size(); ++row) {
    const std::uint32_t entry = entries[row];
    table.print_row(out, entry);
    if (info.nr_levels > 1 && hists.entry(entry).nr_children > 0) {
      const bool shows_child = row + 1 < entries.size() ? hists.entry(entries[row + 1]).parent == entry
                                                        : entries.size() == view.flags().max_entries;
      if (!shows_child)
        table.print_note(out, entry, fmt::format("no entry >= {:.2f}%", view.flags().percent_limit));
      continue;
    }
    if (!view.callchains()) continue;
    const bool led_by_symbol = view.fields().led_by_symbol;
    const ph_hist_key symbol = led_by_symbol ? hists.key(entry, 0) : ph_hist_key{};
    printer.print(hists.callchain(entry, opts), hists.value(entry), led_by_symbol ? &symbol : nullptr);
  }
  out.line("\n");
}

}  // namespace cli
