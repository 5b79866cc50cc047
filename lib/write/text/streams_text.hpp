// One event's streams as text. `view` is the view that the streams were made with.
#pragma once
#include "perfhist/streams.hpp"
#include "write/base/analysis.hpp"
#include "write/base/output.hpp"
#include "write/base/short_names.hpp"

namespace PERFHIST_NAMESPACE::write {

/// With no `names`, they are whole.
void print_streams(Output& out, const EvselStreams& streams, const ViewOptions& view, bool headers,
                   ShortNames* names);
void print_folded(Output& out, const EvselStreams& streams, const ViewOptions& view);

}  // namespace PERFHIST_NAMESPACE::write
