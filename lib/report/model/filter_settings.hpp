#pragma once
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/base/handles.hpp"

namespace PERFHIST_NAMESPACE::report {

/// Which samples and entries are shown.
class FilterSettings {
 public:
  /// A sort key for which the filters allow a single value, so that every row would show the same.
  struct FixedKey {
    const char* key;
    const char* value;
  };

  FilterSettings() = default;
  FilterSettings(const FilterSettings&) = delete;  // The filters point into `texts_`.
  FilterSettings& operator=(const FilterSettings&) = delete;

  /// Adds a filter of an enum ph_filter_kind. Its strings must come from `keep`.
  void add(ph_filter filter, std::uint32_t kind);
  /// Removes every filter of this kind.
  void remove(std::uint32_t kind);
  /// Returns a copy of `text` that lives as long as this object.
  const char* keep(std::string_view text) { return texts_.emplace_back(text).c_str(); }
  void set_symbol_part(const std::string& text);

  std::span<const ph_filter> filters() const { return filters_; }
  std::vector<FixedKey> fixed_keys() const;
  bool has_window() const { return std::ranges::count(filters_, PH_FILTER_WINDOW, &ph_filter::kind) > 0; }
  /// enum ph_dimension
  std::uint32_t needs() const;

 private:
  std::deque<std::string> texts_;
  std::vector<ph_filter> filters_;
};

/// Whether the filter is of functions or objects, and not of whole samples.
inline bool tests_frames(const ph_filter& filter) {
  return filter.kind >= PH_FILTER_DSO && filter.kind <= PH_FILTER_MODE;
}

/// Returns `filters`, with those of the same kind as `only` replaced by `only`.
inline std::vector<ph_filter> narrowed(std::span<const ph_filter> filters, const ph_filter& only) {
  std::vector<ph_filter> result(filters.begin(), filters.end());
  std::erase_if(result, [&](const ph_filter& filter) { return filter.kind == only.kind; });
  result.push_back(only);
  return result;
}

}  // namespace PERFHIST_NAMESPACE::report
