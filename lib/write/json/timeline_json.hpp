#pragma once
#include "analysis/base/profile.hpp"
#include "perfhist/timeline.hpp"
#include "write/base/json.hpp"

namespace PERFHIST_NAMESPACE::write {

/// The members for growths and spikes.
void write_findings(Json& json, const Timeline& timeline, const ShownProfile& profile, Evsel* event);

/// Prints the whole document.
void print_timeline_json(Output& out, const Timeline& timeline, const ShownProfile& profile, Evsel* event);

}  // namespace PERFHIST_NAMESPACE::write
