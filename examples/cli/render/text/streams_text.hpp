// One event's streams as text. `view` is the view that the streams were made with.
#pragma once
#include "base/handles.hpp"
#include "base/output.hpp"

namespace cli {

void print_streams(Output& out, const EvselStreams& streams, const ph_view_opts& view, bool headers);
void print_folded(Output& out, const EvselStreams& streams, const ph_view_opts& view);

}  // namespace cli
