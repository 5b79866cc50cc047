// Options as users type them. Part of perfhist::io with reports, not of the header-only core.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "perfhist/detail/base/lists.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE {

/// Both give the items between commas, trimmed and without the empty ones, as views of their argument.
/// `split_keys` is for `sort` and `fields`, where blanks separate too.
using detail::split_keys, detail::split_list;

/// A whole number of at least `least`.
Result<std::uint32_t> parse_count(std::string_view text, std::uint32_t least = 0);

/// From 0 to 100, with or without a percent sign.
Result<double> parse_percent(std::string_view text);

/// The whole name of the key or figure that a word of `ReportOptions::sort` selects.
Result<std::string> parse_sort_word(std::string_view word);

}  // namespace PERFHIST_NAMESPACE
