#include "browser/choices.hpp"

#include <fmt/core.h>

#include "printable.hpp"

namespace cli {

Choices::Choices(const HistsFlags& flags)
    : sort(flags.fields.sort),
      fields(flags.fields.fields),
      children(flags.children),
      order(flags.callchain.inverted ? CallchainFlags::Order::kCaller : flags.callchain.order),
      percent_limit(flags.percent_limit),
      hierarchy(flags.fields.hierarchy),
      relative(flags.view.relative) {}

void Choices::apply(HistsFlags& flags) const {
  flags.fields.sort = sort;
  flags.fields.fields = fields;
  flags.fields.hierarchy = hierarchy;
  flags.children = children;
  flags.callchain.order = order;
  flags.callchain.inverted = false;
  flags.percent_limit = percent_limit;
  flags.view.relative = relative;
  const std::span<const ph_filter> given = flags.view.filters.filters();
  std::vector<ph_filter>& filters = flags.view.zoomed.emplace(given.begin(), given.end());
  for (const Zoom& zoom : zooms) {
    filters = narrowed(filters, {.sz = sizeof(ph_filter),
                                 .text = zoom.text.c_str(),
                                 .min = zoom.number,
                                 .max = zoom.number,
                                 .kind = zoom.kind});
  }
}

std::string Choices::describe() const {
  std::string text = percent_limit > 0 ? fmt::format("Limit: {}%, ", percent_limit) : "";
  for (const Zoom& zoom : zooms) {
    text += zoom.kind == PH_FILTER_DSO           ? "DSO: "
            : zoom.kind == PH_FILTER_SYMBOL_PART ? "Symbol: "
                                                 : "Thread: ";
    append_printable(text, zoom.text);
    text += zoom.kind == PH_FILTER_TID ? "(" + std::to_string(zoom.number) + "), " : ", ";
  }
  return text;
}

}  // namespace cli
