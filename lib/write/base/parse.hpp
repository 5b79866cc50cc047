// Parsers for values that the user types. Each takes the whole text or throws UsageError.
#pragma once
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "perfhist/detail/base/lists.hpp"
#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE::write {

std::uint32_t parse_count(std::string_view text, std::uint32_t least = 0);

/// Parses a whole number or `MIN-MAX`. Returns nothing on other text, and does not throw.
std::optional<std::pair<std::int64_t, std::int64_t>> parse_range(std::string_view text);

/// From 0 to 100, with or without a percent sign.
double parse_percent(std::string_view text);

/// A positive whole number with the unit s, ms, us or ns, or none for ns. Returns nanoseconds.
std::uint64_t parse_duration(std::string_view text);

/// function, srcline or address.
FrameKey parse_frame_key(std::string_view text);

/// The items between commas, without the blanks around them. Empty items are left out.
using detail::split_keys, detail::split_list;

/// Whether `word` is `name` or the start of it, in any case.
bool abbreviates(std::string_view word, std::string_view name);

}  // namespace PERFHIST_NAMESPACE::write
