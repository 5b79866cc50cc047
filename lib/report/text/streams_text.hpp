// One event's streams as text. `view` is the view that the streams were made with.
#pragma once
#include "report/base/handles.hpp"
#include "report/base/output.hpp"

namespace PERFHIST_NAMESPACE::report {

void print_streams(Output& out, const EvselStreams& streams, const ph_view_opts& view, bool headers);
void print_folded(Output& out, const EvselStreams& streams, const ph_view_opts& view);

}  // namespace PERFHIST_NAMESPACE::report
