#include <fmt/core.h>

#include "callchain_text.hpp"
#include "hists_output.hpp"
#include "names.hpp"
#include "numbers.hpp"
#include "printable.hpp"
#include "table.hpp"

namespace cli {

void print_fixed_keys(Output& out, const HistsView& view) {
  for (const auto& [key, value] : view.flags().view.filters.fixed_keys()) {
    out.text().append("# ").append(key).append(": ");
    append_printable(out.text(), value);
    out.line();
  }
}

void print_hists(Output& out, const char* event, const Hists& hists, const HistsView& view,
                 const TextStyle& style) {
  const ph_hists_info& info = hists.info();
  const std::vector<std::uint32_t> entries = view.shown_entries(hists);
  const Table table(hists, view.fields().columns, entries, style.separator);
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
    const ph_hist_value value = hists.value(entry);
    table.print_row(out, entry, value);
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
    printer.print(hists.callchain(entry, opts), value, led_by_symbol ? &symbol : nullptr);
  }
  out.line("\n");
}

}  // namespace cli
