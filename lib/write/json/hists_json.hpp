// One event's hists as JSON.
#pragma once
#include "perfhist/callchain.hpp"
#include "write/base/json.hpp"
#include "write/model/hists_view.hpp"

namespace PERFHIST_NAMESPACE::write {

void write_callchain(Json& json, const Callchain& callchain, FrameKey frame_key, std::int64_t scale,
                     std::int64_t baseline_scale = 1);

/// Adds the totals and the entries to the event's object.
void write_hists(Json& json, const Hists& hists, const HistsView& view);

}  // namespace PERFHIST_NAMESPACE::write
