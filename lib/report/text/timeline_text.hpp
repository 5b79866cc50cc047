#pragma once
#include "report/base/output.hpp"
#include "report/model/profile.hpp"
#include "report/model/timeline.hpp"

namespace PERFHIST_NAMESPACE::report {

void print_timeline(Output& out, const Timeline& timeline, const Profile& profile, const Event& event,
                    bool headers);

/// The command that compares a spike with the rest of the run.
std::string diff_command_for(const ph_spike& spike, const Profile& profile, const Event& event);

}  // namespace PERFHIST_NAMESPACE::report
