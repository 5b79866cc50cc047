// One event's streams as JSON. `view` is the view that the streams were made with.
#pragma once
#include "perfhist/streams.hpp"
#include "write/base/analysis.hpp"
#include "write/base/json.hpp"

namespace PERFHIST_NAMESPACE::write {

void write_stream(Json& json, const EvselStreams& streams, std::uint32_t index, const ViewOptions& view);
/// Adds the totals and the streams to the event's object.
void write_streams(Json& json, const EvselStreams& streams, const ViewOptions& view);

}  // namespace PERFHIST_NAMESPACE::write
