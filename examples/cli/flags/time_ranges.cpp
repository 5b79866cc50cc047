#include "flags/time_ranges.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>
#include <string>

#include "base/errors.hpp"
#include "flags/values.hpp"

namespace cli {
namespace {

constexpr std::uint64_t kBillion = 1'000'000'000;

[[noreturn]] void refuse(std::string_view range) {
  throw UsageError(fmt::format("'{}' is not a time range such as 1.5,2.25 or 10%/2 or 0%-10%", range));
}

/// Returns nanoseconds. Parses the digits as an integer, because a double would lose precision.
std::uint64_t parse_seconds(std::string_view text, std::string_view range) {
  const std::size_t point = std::min(text.find('.'), text.size());
  std::string digits(text.substr(std::min(point + 1, text.size())));
  if (digits.size() > 9) refuse(range);
  digits.resize(9, '0');
  digits.insert(0, text.substr(0, point));
  std::uint64_t nanoseconds = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), nanoseconds);
  if (error != std::errc() || *end != '\0') refuse(range);
  return nanoseconds;
}

TimeRange parse_absolute(std::string_view range) {
  const std::size_t comma = std::min(range.find(','), range.size());
  const std::string_view end = range.substr(std::min(comma + 1, range.size()));
  return {.start = parse_seconds(range.substr(0, comma), range),
          .end = end.empty() ? UINT64_MAX : parse_seconds(end, range)};
}

TimeRange parse_relative(std::string_view range) {
  const std::size_t mark = range.find('%');
  if (mark == std::string_view::npos) refuse(range);
  const double first = percent_in(range.substr(0, mark));
  const std::string_view rest = range.substr(mark + 1);
  double start = 0, end = first;
  if (rest.starts_with('/')) {
    end = first * count_in(rest.substr(1), 1);
    start = end - first;
  } else if (rest.starts_with('-')) {
    start = first;
    end = percent_in(rest.substr(1));
  } else if (!rest.empty()) {
    refuse(range);
  }
  const auto part = [](double percent) { return static_cast<std::uint64_t>(std::round(percent * 1e7)); };
  if (part(end) > kBillion) throw UsageError(fmt::format("'{}' ends past 100%", range));
  return {.start = part(start), .end = part(end), .relative = true};
}

}  // namespace

std::vector<TimeRange> parse_time_ranges(std::string_view text) {
  std::vector<TimeRange> ranges;
  if (text.find('%') != std::string_view::npos) {
    for (const std::string_view range : split_list(text)) ranges.push_back(parse_relative(range));
  } else {
    std::istringstream words{std::string(text)};
    for (std::string range; words >> range;) ranges.push_back(parse_absolute(range));
  }
  if (ranges.empty()) refuse(text);
  for (const TimeRange& range : ranges) {
    if (range.start > range.end) throw UsageError(fmt::format("a range of '{}' ends before it starts", text));
  }
  return ranges;
}

}  // namespace cli
