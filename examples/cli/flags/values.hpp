// Parsers of the values of flags. Unless it says otherwise, each takes the whole text or throws UsageError.
#pragma once
#include <cstdint>
#include <optional>
#include <perfhist/parse.hpp>
#include <perfhist/view.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/library.hpp"

namespace cli {

inline std::uint32_t count_in(std::string_view text, std::uint32_t least = 0) {
  return take_usage(parse_count(text, least));
}

inline double percent_in(std::string_view text) { return take_usage(parse_percent(text)); }

/// A whole number or `MIN-MAX`. Returns nothing on other text, and does not throw.
std::optional<std::pair<std::int64_t, std::int64_t>> range_in(std::string_view text);

/// A positive whole number with the unit s, ms, us or ns, or none for ns. Returns nanoseconds.
std::uint64_t duration_in(std::string_view text);

/// function, srcline or address.
FrameKey frame_key_in(std::string_view text);

/// The two sides of OLD=NEW.
std::pair<std::string, std::string> old_and_new_in(const std::string& text);

/// A list with commas between, which has at least one item.
std::vector<std::string_view> items_in(std::string_view list);

}  // namespace cli
