#include "report/model/filter_settings.hpp"

#include <algorithm>

namespace PERFHIST_NAMESPACE::report {

void FilterSettings::add(ph_filter filter, std::uint32_t kind) {
  filter.sz = sizeof filter;
  filter.kind = kind;
  filters_.push_back(filter);
}

void FilterSettings::remove(std::uint32_t kind) {
  std::erase_if(filters_, [&](const ph_filter& filter) { return filter.kind == kind; });
}

void FilterSettings::set_symbol_part(const std::string& text) {
  remove(PH_FILTER_SYMBOL_PART);
  add({.text = keep(text)}, PH_FILTER_SYMBOL_PART);
}

std::vector<FilterSettings::FixedKey> FilterSettings::fixed_keys() const {
  constexpr std::pair<std::uint32_t, const char*> kKeys[] = {
      {PH_FILTER_COMM, "comm"}, {PH_FILTER_DSO, "dso"}, {PH_FILTER_SYMBOL, "symbol"}};
  std::vector<FixedKey> fixed;
  for (const auto& [kind, key] : kKeys) {
    if (std::ranges::count(filters_, kind, &ph_filter::kind) != 1) continue;
    fixed.push_back({key, std::ranges::find(filters_, kind, &ph_filter::kind)->text});
  }
  return fixed;
}

std::uint32_t FilterSettings::needs() const {
  std::uint32_t dimensions = 0;
  for (const ph_filter& filter : filters_) {
    switch (filter.kind) {
      case PH_FILTER_CPU: dimensions |= PH_DIM_CPU; break;
      case PH_FILTER_COMM: dimensions |= PH_DIM_COMM; break;
      case PH_FILTER_PID:
      case PH_FILTER_TID: dimensions |= PH_DIM_THREAD; break;
      case PH_FILTER_LABEL: dimensions |= PH_DIM_LABELS; break;
      case PH_FILTER_FOCUS:
      case PH_FILTER_IGNORE: dimensions |= PH_DIM_CALLCHAIN; break;
      default: break;
    }
  }
  return dimensions;
}

}  // namespace PERFHIST_NAMESPACE::report
