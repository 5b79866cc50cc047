#include "browser/choices.hpp"

#include <fmt/core.h>

#include <array>

#include "report/base/printable.hpp"

namespace cli {

std::string Choices::Zoom::describe() const {
  // By enum ph_filter_kind.
  constexpr std::array kNames = {"",      "CPU",   "Time",   "Thread", "Process", "Thread",
                                 "Label", "Focus", "Ignore", "DSO",    "Symbol",  "Symbol"};
  if (kind == PH_FILTER_MODE) return "Kernel";
  std::string text;
  for (const Value& value : values) {
    std::string shown = value.text.value_or(
        value.min == value.max ? std::to_string(value.min) : fmt::format("{}-{}", value.min, value.max));
    if (kind == PH_FILTER_TID && value.text) shown += fmt::format("({})", value.min);
    if (kind == PH_FILTER_LABEL) shown.insert(0, value.key + "=");
    if (!(" " + text).ends_with(" " + shown)) text += (text.empty() ? "" : " ") + shown;
  }
  return printable(fmt::format("{}: {}", kNames.at(kind), text));
}

Choices::Choices(HistsSettings& settings)
    : sort(settings.fields.sort),
      fields(settings.fields.fields),
      children(settings.children),
      order(settings.callchain.inverted ? CallchainSettings::Order::kCaller : settings.callchain.order),
      percent_limit(settings.percent_limit),
      hierarchy(settings.fields.hierarchy),
      relative(settings.view.relative) {
  for (const ph_filter& filter : settings.view.filters.filters()) {
    if (zoom_of(filter.kind) == nullptr) zooms.push_back({filter.kind, {}});
    std::ranges::find(zooms, filter.kind, &Zoom::kind)
        ->values.push_back({filter.text != nullptr ? std::optional<std::string>(filter.text) : std::nullopt,
                            filter.min, filter.max, filter.key != nullptr ? filter.key : ""});
  }
  for (const Zoom& zoom : zooms) settings.view.filters.remove(zoom.kind);
}

void Choices::apply(HistsSettings& settings) const {
  settings.fields.sort = sort;
  settings.fields.fields = fields;
  settings.fields.hierarchy = hierarchy;
  settings.children = children;
  settings.callchain.order = order;
  settings.callchain.inverted = false;
  settings.percent_limit = percent_limit;
  settings.view.relative = relative;
  std::vector<ph_filter>& filters = settings.view.zoomed.emplace();
  for (const Zoom& zoom : zooms) {
    for (const Zoom::Value& value : zoom.values) {
      filters.push_back({.sz = sizeof(ph_filter),
                         .text = value.text ? value.text->c_str() : nullptr,
                         .key = value.key.c_str(),
                         .min = value.min,
                         .max = value.max,
                         .kind = zoom.kind});
    }
  }
}

std::string Choices::describe() const {
  std::string text = percent_limit > 0 ? fmt::format("Limit: {}%, ", percent_limit) : "";
  for (const Zoom& zoom : zooms) text += zoom.describe() + ", ";
  return text;
}

void Choices::zoom_in(Zoom zoom) {
  leave(zoom.kind);
  zooms.push_back(std::move(zoom));
}

void Choices::leave(std::uint32_t kind) {
  std::erase_if(zooms, [&](const Zoom& zoom) { return zoom.kind == kind; });
}

const Choices::Zoom* Choices::zoom_of(std::uint32_t kind) const {
  const auto found = std::ranges::find(zooms, kind, &Zoom::kind);
  return found != zooms.end() ? &*found : nullptr;
}

}  // namespace cli
