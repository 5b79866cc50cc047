// One event's hists as JSON.
#pragma once
#include "report/base/json.hpp"
#include "report/model/hists_view.hpp"

namespace PERFHIST_NAMESPACE::report {

/// `frame_key` is an enum ph_frame_key.
void write_callchain(Json& json, const Callchain& callchain, std::uint32_t frame_key, std::uint32_t scale,
                     std::uint32_t baseline_scale = 1);

/// Adds the totals and the entries to the event's object.
void write_hists(Json& json, const Hists& hists, const HistsView& view);

}  // namespace PERFHIST_NAMESPACE::report
