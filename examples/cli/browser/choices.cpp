#include "browser/choices.hpp"

#include <fmt/core.h>

#include "report/base/printable.hpp"

namespace cli {

Choices::Choices(const HistsSettings& settings)
    : sort(settings.fields.sort),
      fields(settings.fields.fields),
      children(settings.children),
      order(settings.callchain.inverted ? CallchainSettings::Order::kCaller : settings.callchain.order),
      percent_limit(settings.percent_limit),
      hierarchy(settings.fields.hierarchy),
      relative(settings.view.relative) {}

void Choices::apply(HistsSettings& settings) const {
  settings.fields.sort = sort;
  settings.fields.fields = fields;
  settings.fields.hierarchy = hierarchy;
  settings.children = children;
  settings.callchain.order = order;
  settings.callchain.inverted = false;
  settings.percent_limit = percent_limit;
  settings.view.relative = relative;
  const std::span<const ph_filter> given = settings.view.filters.filters();
  std::vector<ph_filter>& filters = settings.view.zoomed.emplace(given.begin(), given.end());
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
