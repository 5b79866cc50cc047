// Keys and frames as perf prints them. All that is appended is safe for a terminal.
#pragma once
#include <string>

#include "handles.hpp"

namespace cli {

/// The digits that a thread's id is aligned in, before the colon and its name.
constexpr std::size_t kThreadIdWidth = 7;

/// Appends a value of a key whose enum ph_key_type is `type`, and returns its width on a terminal.
std::size_t append_key(std::string& out, std::uint32_t type, const ph_hist_key& key);

/// `frame_key` is the enum ph_frame_key that the frame was compared by.
void append_frame(std::string& out, const ph_frame& frame, std::uint32_t frame_key);

/// By address it has the offset too, which tells apart the places of one line.
void append_stream_frame(std::string& out, const ph_frame& frame, std::uint32_t frame_key);

/// What a frame of a branch history did, in brackets, if there is anything to say.
void append_branch_stats(std::string& out, const ph_branch_stats& stats);

/// In a view by name, a key with no symbol has no address either, and is shown as its text.
ph_hist_key shown_key(const Hists& hists, std::uint32_t entry, std::uint32_t key, bool by_name);
/// Likewise.
ph_frame shown_by_name(ph_frame frame);

/// In a tree of changes: by how many points a node's share has changed.
double change_of(const ph_callchain_node& node);

/// The two comment lines that start an event's output.
void append_event_header(std::string& out, std::string_view name, std::int64_t count, std::int64_t period,
                         const char* noun = "event", const char* total = "Event count (approx.)");

}  // namespace cli
