// One event's hists as JSON.
#pragma once
#include "perfhist/callchain.hpp"
#include "write/base/json.hpp"
#include "write/model/hists_view.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Figures are in units of 1/`divisor`, and periods are multiplied by `factor`.
struct Scale {
  std::int64_t divisor = 1, factor = 1;
};

void write_callchain(Json& json, const Callchain& callchain, FrameKey frame_key, Scale scale,
                     Scale baseline_scale = {});

/// Adds the totals and the entries to the event's object.
void write_hists(Json& json, const Hists& hists, const HistsView& view);

}  // namespace PERFHIST_NAMESPACE::write
