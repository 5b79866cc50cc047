#include "callchain_text.hpp"
#include "hists_output.hpp"
#include "names.hpp"
#include "table.hpp"

namespace cli {

void print_hists(Output& out, const char* event, const Hists& hists, const HistsView& view,
                 const TextStyle& style) {
  const std::vector<std::uint32_t> entries = view.shown_entries(hists);
  const Table table(hists, view.fields().columns, entries, style.separator);
  if (style.headers) {
    append_event_header(out.text(), event, hists.info().count, hists.info().period);
    out.line("#");
    table.print_header(out);
  }

  const ph_callchain_opts opts = view.flags().callchain.opts();
  CallchainPrinter printer(out, view.flags().callchain, style.separator);
  for (const std::uint32_t entry : entries) {
    const ph_hist_value value = hists.value(entry);
    table.print_row(out, entry, value);
    if (!view.callchains()) continue;
    const bool led_by_symbol = view.fields().led_by_symbol;
    const ph_hist_key symbol = led_by_symbol ? hists.key(entry, 0) : ph_hist_key{};
    printer.print(hists.callchain(entry, opts), value, led_by_symbol ? &symbol : nullptr);
  }
  out.line("\n");
}

}  // namespace cli
