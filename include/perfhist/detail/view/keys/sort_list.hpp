// The grammar of perf's -s and -F.
#pragma once
#include <absl/strings/match.h>

#include <string>
#include <string_view>
#include <vector>

#include "perfhist/detail/base/absl_text.hpp"
#include "perfhist/detail/base/lists.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Whether `prefix` is `name` or the start of it, in any case.
inline bool abbreviates(std::string_view prefix, std::string_view name) {
  return !prefix.empty() && absl::StartsWithIgnoreCase(to_absl(name), to_absl(prefix));
}

struct SortWord {
  std::string_view text;
  bool shares_level = false;  ///< It is in one `{a,b}` group with the word before it.
};

/// The words are views of `list`.
inline Result<std::vector<SortWord>> split_sort_list(std::string_view list) {
  const auto unbalanced = [&] {
    return Status(ErrorCode::invalid, "the braces of '" + std::string(list) + "' do not pair");
  };
  std::vector<SortWord> words;
  bool in_group = false;
  for (const std::string_view word : split_keys(list)) {
    const bool opens = word.starts_with('{'), closes = word.ends_with('}');
    if (opens ? in_group : closes && !in_group) return unbalanced();
    words.push_back({word.substr(opens, word.size() - opens - closes), in_group});
    in_group = (in_group || opens) && !closes;
  }
  if (in_group) return unbalanced();
  return words;
}

}  // namespace PERFHIST_NAMESPACE::detail
