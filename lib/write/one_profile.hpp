// The reports of one profile, as text or JSON.
#pragma once
#include "analysis/base/pairing.hpp"
#include "write/base/output.hpp"
#include "write/model/report_settings.hpp"

namespace PERFHIST_NAMESPACE::write {

void report_entries(Output& out, const ReportSettings& settings, const ShownProfile& profile);
void report_blocks(Output& out, const ReportSettings& settings, const ShownProfile& profile);
void report_streams(Output& out, const ReportSettings& settings, const ShownProfile& profile);
void report_timeline(Output& out, const ReportSettings& settings, const ShownProfile& profile);
void report_requests(Output& out, const ReportSettings& settings, const ShownProfile& profile);

}  // namespace PERFHIST_NAMESPACE::write
