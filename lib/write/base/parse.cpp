#include "perfhist/parse.hpp"

#include <fmt/core.h>

#include <charconv>
#include <optional>

namespace PERFHIST_NAMESPACE {
namespace write {
namespace {

/// Reads the number that `text` starts with, and returns what follows it.
template <class Number>
std::optional<std::string_view> read_number(std::string_view text, Number& number) {
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  return text.substr(static_cast<std::size_t>(rest - text.data()));
}

}  // namespace

}  // namespace write

Result<std::uint32_t> parse_count(std::string_view text, std::uint32_t least) {
  std::uint32_t count = 0;
  if (write::read_number(text, count) == "" && count >= least) return count;
  return Status(ErrorCode::invalid,
                fmt::format("'{}' is not a whole number from {} to {}", text, least, UINT32_MAX));
}

Result<double> parse_percent(std::string_view text) {
  double percent = 0;
  const auto unit = write::read_number(text, percent);
  if ((unit == "" || unit == "%") && percent >= 0 && percent <= 100) return percent;
  return Status(ErrorCode::invalid, fmt::format("'{}' is not a percentage from 0 to 100", text));
}

}  // namespace PERFHIST_NAMESPACE
