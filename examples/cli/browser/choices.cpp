#include "browser/choices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <perfhist/text.hpp>

namespace cli {

std::string Choices::Zoom::describe() const {
  // By `FilterKind`.
  constexpr std::array kNames = {"",      "CPU",   "Time",   "Thread", "Process", "Thread",
                                 "Label", "Focus", "Ignore", "DSO",    "Symbol",  "Symbol"};
  if (kind == FilterKind::mode) return "Kernel";
  std::string text;
  for (const Filter& value : filters) {
    std::string shown = value.text.value_or(
        value.min == value.max ? std::to_string(value.min) : fmt::format("{}-{}", value.min, value.max));
    if (kind == FilterKind::tid && value.text) shown += fmt::format("({})", value.min);
    if (kind == FilterKind::label) shown.insert(0, value.key + "=");
    if (!(" " + text).ends_with(" " + shown)) text += (text.empty() ? "" : " ") + shown;
  }
  return printable(fmt::format("{}: {}", kNames.at(static_cast<std::size_t>(kind)), text));
}

Choices::Choices(const WriteOptions& options)
    : sort(options.report.sort),
      fields(options.report.fields),
      children(options.report.children),
      order(options.report.call_graph.order),
      percent_limit(options.report.percent_limit),
      hierarchy(options.report.hierarchy),
      relative(options.view.relative) {
  for (const Filter& filter : options.view.filters) {
    if (zoom_of(filter.kind) == nullptr) zooms.push_back({filter.kind, {}});
    std::ranges::find(zooms, filter.kind, &Zoom::kind)->filters.push_back(filter);
  }
}

void Choices::apply(WriteOptions& options) const {
  ReportOptions& report = options.report;
  report.sort = sort;
  report.fields = fields;
  report.hierarchy = hierarchy;
  report.children = children;
  report.call_graph.order = order;
  report.percent_limit = percent_limit;
  options.view.relative = relative;
  std::vector<Filter>& filters = options.view.filters;
  filters.clear();
  for (const Zoom& zoom : zooms) filters.insert(filters.end(), zoom.filters.begin(), zoom.filters.end());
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

void Choices::leave(FilterKind kind) {
  std::erase_if(zooms, [&](const Zoom& zoom) { return zoom.kind == kind; });
}

const Choices::Zoom* Choices::zoom_of(FilterKind kind) const {
  const auto found = std::ranges::find(zooms, kind, &Zoom::kind);
  return found != zooms.end() ? &*found : nullptr;
}

}  // namespace cli
