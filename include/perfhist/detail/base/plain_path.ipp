#pragma once
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <string>
#include <string_view>
#include <vector>

#include "perfhist/detail/base/absl_text.hpp"
#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/base/plain_path.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION std::string plain_path(std::string_view path) {
  if (path.ends_with('/')) path.remove_suffix(1);
  std::vector<absl::string_view> parts;
  for (const absl::string_view part : absl::StrSplit(to_absl(path), '/')) {
    if (part == ".." && !parts.empty() && parts.back() != ".." && !parts.back().empty()) {
      parts.pop_back();
    } else if (part != ".") {
      parts.push_back(part);
    }
  }
  return absl::StrJoin(parts, "/");
}

}  // namespace PERFHIST_NAMESPACE::detail
