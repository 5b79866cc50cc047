#pragma once
#include "report/base/json.hpp"
#include "report/model/profile.hpp"
#include "report/model/timeline.hpp"

namespace PERFHIST_NAMESPACE::report {

/// Prints the whole document.
void print_timeline_json(Output& out, const Timeline& timeline, const Profile& profile, const Event& event);

}  // namespace PERFHIST_NAMESPACE::report
