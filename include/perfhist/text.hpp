// Names and figures as reports word them. Part of perfhist::io with reports, not of the header-only core.
// Names in a profile are untrusted, so all that is returned here is safe for a terminal.
#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "perfhist/annotation.hpp"
#include "perfhist/branch_stats.hpp"
#include "perfhist/diff_value.hpp"
#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE {

/// `text`, with `\xNN` for each byte of a control character or of invalid UTF-8. The locale does not matter.
std::string printable(std::string_view text);

/// How many columns of a terminal `printable(text)` takes.
std::size_t terminal_width(std::string_view text);

/// How many bytes the first character of `text` has: 1 if it is not UTF-8, and 0 if there is none.
std::size_t character_length(std::string_view text);

/// A JSON string in ASCII, with its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

inline constexpr std::size_t kShortNameWidth = 60;

/// A function's name as `std::vector<…>::push_back`, within `width` columns. Its own name is the last to go.
std::string short_name(std::string_view name, std::size_t width = kShortNameWidth);

/// Times and bytes get their units, and anything else is a bare number. `unit` is an event's.
std::string period_text(std::int64_t period, std::string_view unit);

/// A frame of a stream. `frame_key` is what it was compared by.
std::string to_text(const Frame& frame, FrameKey frame_key);

/// What follows a frame of a branch history: a blank, and then its type, prediction rate and cycles in
/// brackets. Empty if it has none of them.
std::string to_text(const BranchStats& stats);

/// Says how much of a side, and of the baseline, the other lacks.
std::string to_text(const Unpaired& unpaired);

/// Lines of text: a title, the source lines that cost anything, and the instructions. `totals` are those of
/// the function's annotation.
std::string to_text(const AnnotatedFunction& function, const Totals& totals);

/// The text of the label "state".
std::string to_text(ThreadState state);

}  // namespace PERFHIST_NAMESPACE
