// The reports of one profile, as text or JSON.
#pragma once
#include "report/base/output.hpp"
#include "report/model/pairing.hpp"
#include "report/model/report_settings.hpp"

namespace PERFHIST_NAMESPACE::report {

void report_entries(Output& out, const ReportSettings& settings, Profile& profile, const Warn& warn);
void report_blocks(Output& out, const ReportSettings& settings, const Profile& profile);
void report_streams(Output& out, const ReportSettings& settings, Profile& profile);
void report_timeline(Output& out, const ReportSettings& settings, ph_timeline_opts opts,
                     const Profile& profile);

}  // namespace PERFHIST_NAMESPACE::report
