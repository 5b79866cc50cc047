// What is read of a regular expression before PCRE2 sees it. Syntax errors are left to PCRE2.
#pragma once
#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// This bounds the bytes that one step of matching can read and then fail, which no limit of PCRE2's counts.
inline constexpr std::size_t kMaxPatternSize = 2048;

/// Fails if the pattern is too large with each `{n}` written out, or has syntax of Perl's that would hide its
/// size. `role` and `label` start the messages.
inline Status check_pattern(const std::string& text, const std::string& role, const std::string& label) {
  std::size_t size = 0, item_start = 0;  // The second is the size before the item that `{n}` would repeat.
  std::vector<std::size_t> group_starts;
  bool is_in_class = false;
  for (std::size_t at = 0; at < text.size() && size <= kMaxPatternSize; ++at) {
    const char symbol = text[at];
    if (text.compare(at, 2, "\\Q") == 0) return {ErrorCode::invalid, label + "\\Q is not supported"};
    if (symbol == '\\') at += text[at + 1] == 'c' ? 2 : 1;
    if (std::exchange(is_in_class, is_in_class ? symbol != ']' : symbol == '[')) continue;
    if (symbol == '(' && text[at + 1] == '?' && text.find_first_of(":=!<", at + 2) != at + 2)
      return {ErrorCode::invalid, label + "the only flag is (?i), at the very start"};
    if (symbol == '{') {
      char* end = nullptr;
      std::size_t copies = std::strtoul(&text[at + 1], &end, 10);
      if (*end == ',') copies = std::max<std::size_t>(copies, std::strtoul(end + 1, &end, 10));
      size += (size - item_start) * (std::clamp<std::size_t>(copies, 1, kMaxPatternSize + 1) - 1);
      if (*end == '}') at = static_cast<std::size_t>(end - text.data());
    } else if (symbol == ')' && !group_starts.empty()) {
      item_start = group_starts.back();
      group_starts.pop_back();
    } else if (symbol != '*' && symbol != '+' && symbol != '?') {
      item_start = size;
    }
    if (symbol == '(') group_starts.push_back(size);
    ++size;
  }
  if (std::max(size, text.size()) <= kMaxPatternSize) return {};
  return {ErrorCode::limit, role + " is longer than the limit of " + std::to_string(kMaxPatternSize) +
                                " bytes, with its {n} written out"};
}

/// Whether the pattern is like `(?=.*a)(?=.*b)`. If that matches anywhere in a line, it does at its start.
inline bool is_only_lookaheads(std::string_view text) {
  while (text.starts_with("(?=.*")) {
    const std::size_t end = text.find_first_of("()|[\\", 1);
    if (end == std::string_view::npos || text[end] != ')') return false;
    text.remove_prefix(end + 1);
  }
  return text.empty();
}

}  // namespace PERFHIST_NAMESPACE::detail
