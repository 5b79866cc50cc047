#pragma once
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "command.hpp"
#include "handles.hpp"

namespace cli {

/// Which samples and entries are shown.
class FilterFlags {
 public:
  /// A sort key that a list of one item has fixed, so that its column would say nothing.
  struct FixedKey {
    const char* key;
    const char* value;
  };

  FilterFlags() = default;
  FilterFlags(const FilterFlags&) = delete;  // The filters point into it.
  FilterFlags& operator=(const FilterFlags&) = delete;

  Flags flags();
  void set_symbol_part(const std::string& text);

  std::span<const ph_filter> filters() const { return filters_; }
  std::vector<FixedKey> fixed_keys() const;
  /// enum ph_dimension
  std::uint32_t needs() const;

 private:
  void add(ph_filter filter, std::uint32_t kind);
  const char* keep(std::string_view text) { return texts_.emplace_back(text).c_str(); }
  void set_names(std::uint32_t kind, const std::string& list);
  void set_numbers(std::uint32_t kind, const std::string& list);
  void add_label(const std::string& pair);

  std::deque<std::string> texts_;
  std::vector<ph_filter> filters_;
};

/// `filters`, with `only` in place of those of its kind.
inline std::vector<ph_filter> narrowed(std::span<const ph_filter> filters, const ph_filter& only) {
  std::vector<ph_filter> result(filters.begin(), filters.end());
  std::erase_if(result, [&](const ph_filter& filter) { return filter.kind == only.kind; });
  result.push_back(only);
  return result;
}

}  // namespace cli
