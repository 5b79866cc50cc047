// One event's streams as JSON. `view` is the view that the streams were made with.
#pragma once
#include "report/base/handles.hpp"
#include "report/base/json.hpp"

namespace PERFHIST_NAMESPACE::report {

void write_stream(Json& json, const EvselStreams& streams, std::uint32_t index, const ph_view_opts& view);
/// Adds the totals and the streams to the event's object.
void write_streams(Json& json, const EvselStreams& streams, const ph_view_opts& view);

}  // namespace PERFHIST_NAMESPACE::report
