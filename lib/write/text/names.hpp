// Keys and frames as perf prints them. All that is appended is safe for a terminal.
#pragma once
#include <string>

#include "perfhist/branch_stats.hpp"
#include "perfhist/sort_key.hpp"
#include "perfhist/view.hpp"
#include "write/base/analysis.hpp"
#include "write/base/short_names.hpp"

namespace PERFHIST_NAMESPACE::write {

/// The width to which a thread's id is padded, before the colon and the thread's name.
constexpr std::size_t kThreadIdWidth = 7;

/// Appends a value of a key of this `type`, and returns its width on a terminal.
std::size_t append_key(std::string& out, KeyType type, const HistKey& key);

/// `frame_key` is what the frame was compared by. With no `names`, the function's is whole.
void append_frame(std::string& out, const Frame& frame, FrameKey frame_key, ShortNames* names = nullptr);

/// Like append_frame. When frames are compared by address, adds the offset, to tell apart addresses of one
/// source line.
void append_stream_frame(std::string& out, const Frame& frame, FrameKey frame_key,
                         ShortNames* names = nullptr);

/// Appends the branch's type, prediction rate and cycles in brackets, or nothing if there are none.
void append_branch_stats(std::string& out, const BranchStats& stats);

/// The two comment lines that start an event's output.
void append_event_header(std::string& out, std::string_view name, const Weight& total,
                         const char* noun = "event", const char* total_name = "Event count (approx.)");

}  // namespace PERFHIST_NAMESPACE::write
