// Keys and frames as perf prints them. All that is appended is safe for a terminal.
#pragma once
#include <string>

#include "report/base/handles.hpp"

namespace PERFHIST_NAMESPACE::report {

/// The width to which a thread's id is padded, before the colon and the thread's name.
constexpr std::size_t kThreadIdWidth = 7;

/// Appends a value of a key whose enum ph_key_type is `type`, and returns its width on a terminal.
std::size_t append_key(std::string& out, std::uint32_t type, const ph_hist_key& key);

/// `frame_key` is the enum ph_frame_key that the frame was compared by.
void append_frame(std::string& out, const ph_frame& frame, std::uint32_t frame_key);

/// Like append_frame. When frames are compared by address, adds the offset, to tell apart addresses of one
/// source line.
void append_stream_frame(std::string& out, const ph_frame& frame, std::uint32_t frame_key);

/// Appends the branch's type, prediction rate and cycles in brackets, or nothing if there are none.
void append_branch_stats(std::string& out, const ph_branch_stats& stats);

/// The two comment lines that start an event's output.
void append_event_header(std::string& out, std::string_view name, std::int64_t count, std::int64_t period,
                         const char* noun = "event", const char* total = "Event count (approx.)");

}  // namespace PERFHIST_NAMESPACE::report
