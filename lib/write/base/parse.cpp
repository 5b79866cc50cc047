#include "write/base/parse.hpp"

#include <fmt/core.h>
#include <perfhist/perfhist.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>
#include <utility>

#include "write/base/analysis.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

/// Reads the number that `text` starts with, and returns what follows it.
template <class Number>
std::optional<std::string_view> read_number(std::string_view text, Number& number) {
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  return text.substr(static_cast<std::size_t>(rest - text.data()));
}

}  // namespace

std::uint32_t parse_count(std::string_view text, std::uint32_t least) {
  std::uint32_t count = 0;
  if (read_number(text, count) == "" && count >= least) return count;
  throw UsageError(fmt::format("'{}' is not a whole number from {} to {}", text, least, UINT32_MAX));
}

std::optional<std::pair<std::int64_t, std::int64_t>> parse_range(std::string_view text) {
  std::int64_t min = 0, max = 0;
  const auto rest = read_number(text, min);
  if (rest == "") return std::pair(min, min);
  if (rest && rest->starts_with('-') && read_number(rest->substr(1), max) == "" && min <= max)
    return std::pair(min, max);
  return std::nullopt;
}

double parse_percent(std::string_view text) {
  double percent = 0;
  const auto unit = read_number(text, percent);
  if ((unit == "" || unit == "%") && percent >= 0 && percent <= 100) return percent;
  throw UsageError(fmt::format("'{}' is not a percentage from 0 to 100", text));
}

std::uint64_t parse_duration(std::string_view text) {
  constexpr std::pair<std::string_view, std::uint64_t> kUnits[] = {
      {"", 1}, {"ns", 1}, {"us", 1'000}, {"ms", 1'000'000}, {"s", 1'000'000'000}};
  std::uint64_t count = 0;
  const auto unit = read_number(text, count);
  for (const auto& [name, nanoseconds] : kUnits) {
    if (unit == name && count > 0 && count <= INT64_MAX / nanoseconds) return count * nanoseconds;
  }
  throw UsageError(fmt::format("'{}' is not a duration such as 1s, 100ms, 50us or 10ns", text));
}

FrameKey parse_frame_key(std::string_view text) {
  if (text == "function") return FrameKey::function;
  if (text == "srcline") return FrameKey::srcline;
  if (text == "address") return FrameKey::address;
  throw UsageError(fmt::format("'{}' is not function, srcline or address", text));
}

bool abbreviates(std::string_view word, std::string_view name) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  return std::ranges::equal(word, name.substr(0, word.size()), {}, lower, lower);
}

}  // namespace PERFHIST_NAMESPACE::write
