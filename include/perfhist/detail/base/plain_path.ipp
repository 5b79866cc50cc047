#pragma once
#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/base/plain_path.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION std::string plain_path(std::string_view path) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0, end = 0; start < path.size(); start = end + 1) {
    end = std::min(path.find('/', start), path.size());
    const std::string_view part = path.substr(start, end - start);
    if (part == ".." && !parts.empty() && parts.back() != ".." && !parts.back().empty()) {
      parts.pop_back();
    } else if (part != ".") {
      parts.push_back(part);
    }
  }
  std::string plain;
  for (const std::string_view& part : parts) plain.append(&part != parts.data() ? "/" : "").append(part);
  return plain;
}

}  // namespace PERFHIST_NAMESPACE::detail
