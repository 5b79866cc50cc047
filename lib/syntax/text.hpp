// Taking lines of text apart.
#pragma once
#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::text {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

inline std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

inline bool is_blank_or_comment(std::string_view line) {
  line = trim(line);
  return line.empty() || line.front() == '#';
}

/// Removes the first line, and returns it without its newline.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// Removes the first word of trimmed text, and the blanks after it.
inline std::string_view take_word(std::string_view& text) {
  const std::string_view word(text.begin(), std::find_if(text.begin(), text.end(), is_blank));
  text = trim(text.substr(word.size()));
  return word;
}

/// Gives nothing unless the whole of `word` is a number. In base 16 it may start with `0x`.
template <typename Number>
[[gnu::flatten]] std::optional<Number> to_number(std::string_view word, int base = 10) {
  if (base == 16 && word.starts_with("0x")) word.remove_prefix(2);
  Number number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number, base);
  return error == std::errc() && end == word.data() + word.size() ? std::optional(number) : std::nullopt;
}

inline bool is_digits(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789") == word.npos;
}

/// What comes before the first `separator`, and what comes after it. With none, the second is empty.
inline std::pair<std::string_view, std::string_view> split_at(std::string_view text, char separator) {
  const std::size_t at = std::min(text.find(separator), text.size());
  return {text.substr(0, at), text.substr(std::min(at + 1, text.size()))};
}

/// Splits a trimmed line into all before its last word, and that word.
inline std::pair<std::string_view, std::string_view> split_last_word(std::string_view line) {
  const std::size_t start = line.find_last_of(" \t") + 1;
  return {trim(line.substr(0, start)), line.substr(start)};
}

/// Folded counts with a fraction are kept in this unit.
inline constexpr std::string_view kMillionths = "millionths";
inline constexpr std::int64_t kMillion = 1'000'000;

inline std::optional<std::uint64_t> to_address(std::string_view word) {
  return to_number<std::uint64_t>(word, 16);
}

}  // namespace PERFHIST_NAMESPACE::text
