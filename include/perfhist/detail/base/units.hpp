// Units of periods that can be converted into each other.
#pragma once
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The finest unit of its kind, and how many of those it is. As in pprof, a kilobyte is 1,024 bytes.
inline std::pair<std::string_view, std::int64_t> in_finest_unit(std::string_view unit) {
  constexpr struct {
    std::string_view plural, symbol, finest;
    std::int64_t size;
  } kUnits[] = {
      {"nanoseconds", "ns", "nanoseconds", 1},
      {"microseconds", "us", "nanoseconds", 1'000},
      {"milliseconds", "ms", "nanoseconds", 1'000'000},
      {"seconds", "s", "nanoseconds", 1'000'000'000},
      {"minutes", "min", "nanoseconds", 60'000'000'000},
      {"hours", "hr", "nanoseconds", 3'600'000'000'000},
      {"bytes", "B", "bytes", 1},
      {"kilobytes", "kB", "bytes", 1 << 10},
      {"megabytes", "MB", "bytes", 1 << 20},
      {"gigabytes", "GB", "bytes", 1 << 30},
      {"counts", "", "millionths", 1'000'000},
  };
  for (const auto& known : kUnits) {
    if (unit == known.plural || unit == known.plural.substr(0, known.plural.size() - 1) ||
        unit == known.symbol)
      return {known.finest, known.size};
  }
  return {unit, 1};
}

/// How many of `finer` make one `unit`. It is 0 if that is no whole number, or if they are not of one kind.
inline std::int64_t unit_ratio(std::string_view unit, std::string_view finer) {
  const auto [kind, size] = in_finest_unit(unit);
  const auto [finer_kind, finer_size] = in_finest_unit(finer);
  return kind == finer_kind ? size / finer_size : 0;
}

/// Nothing if they are not of one kind.
inline std::optional<std::string_view> finer_unit(std::string_view a, std::string_view b) {
  if (unit_ratio(b, a) != 0) return a;
  return unit_ratio(a, b) != 0 ? std::optional(b) : std::nullopt;
}

}  // namespace PERFHIST_NAMESPACE::detail
