// Lists in options, as perf writes them.
#pragma once
#include <algorithm>
#include <string_view>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The items of a list with commas between, trimmed, and without the empty ones.
inline std::vector<std::string_view> split_list(std::string_view list) {
  std::vector<std::string_view> items;
  for (std::size_t start = 0; (start = list.find_first_not_of(", \t", start)) != std::string_view::npos;) {
    const std::string_view item = list.substr(start, list.find(',', start) - start);
    items.push_back(item.substr(0, item.find_last_not_of(" \t") + 1));
    start += item.size();
  }
  return items;
}

/// Blanks separate sort keys too, except after the colon of one such as `label:request id`.
inline std::vector<std::string_view> split_keys(std::string_view list) {
  std::vector<std::string_view> keys;
  for (std::string_view item : split_list(list)) {
    for (std::size_t end = 0; (end = item.find_first_of(" \t")) < item.find(':');) {
      keys.push_back(item.substr(0, end));
      item.remove_prefix(item.find_first_not_of(" \t", end));
    }
    keys.push_back(item);
  }
  return keys;
}

}  // namespace PERFHIST_NAMESPACE::detail
