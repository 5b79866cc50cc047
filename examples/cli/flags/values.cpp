#include "flags/values.hpp"

#include <fmt/core.h>

#include <charconv>

namespace cli {

std::optional<std::pair<std::int64_t, std::int64_t>> range_in(std::string_view text) {
  const char* const end = text.data() + text.size();
  std::int64_t min = 0, max = 0;
  const auto first = std::from_chars(text.data(), end, min);
  if (first.ec != std::errc()) return std::nullopt;
  if (first.ptr == end) return std::pair(min, min);
  const bool is_range = *first.ptr == '-' &&
                        std::from_chars(first.ptr + 1, end, max) == std::from_chars_result{end, std::errc()};
  return is_range && min <= max ? std::optional(std::pair(min, max)) : std::nullopt;
}

std::uint64_t duration_in(std::string_view text) {
  constexpr std::pair<std::string_view, std::uint64_t> kUnits[] = {
      {"", 1}, {"ns", 1}, {"us", 1'000}, {"ms", 1'000'000}, {"s", 1'000'000'000}};
  const char* const end = text.data() + text.size();
  std::uint64_t count = 0;  // It stays 0 if there is no number.
  const std::string_view unit(std::from_chars(text.data(), end, count).ptr, end);
  for (const auto& [name, nanoseconds] : kUnits) {
    if (unit == name && count > 0 && count <= INT64_MAX / nanoseconds) return count * nanoseconds;
  }
  throw UsageError(fmt::format("'{}' is not a duration such as 1s, 100ms, 50us or 10ns", text));
}

FrameKey frame_key_in(std::string_view text) {
  if (text == "function") return FrameKey::function;
  if (text == "srcline") return FrameKey::srcline;
  if (text == "address") return FrameKey::address;
  throw UsageError(fmt::format("'{}' is not function, srcline or address", text));
}

std::pair<std::string, std::string> old_and_new_in(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) throw UsageError(fmt::format("'{}' is not OLD=NEW", text));
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::vector<std::string_view> items_in(std::string_view list) {
  std::vector<std::string_view> items = split_list(list);
  if (items.empty()) throw UsageError("the list is empty");
  return items;
}

}  // namespace cli
