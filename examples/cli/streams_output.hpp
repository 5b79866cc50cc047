// One event's streams, as text or as JSON. `view` is what they were made with.
#pragma once
#include "handles.hpp"
#include "json.hpp"

namespace cli {

void print_streams(Output& out, const EvselStreams& streams, const ph_view_opts& view, bool headers);
void print_folded(Output& out, const EvselStreams& streams, const ph_view_opts& view);
void write_stream(Json& json, const EvselStreams& streams, std::uint32_t index, const ph_view_opts& view);
/// Adds the totals and the streams to the event's object.
void write_streams(Json& json, const EvselStreams& streams, const ph_view_opts& view);

}  // namespace cli
