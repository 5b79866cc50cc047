#pragma once
#include "write/base/output.hpp"
#include "write/model/report_settings.hpp"

namespace PERFHIST_NAMESPACE::write {

/// As text or JSON.
void report_summary(Output& out, const ReportSettings& settings, const ShownProfile& profile);

}  // namespace PERFHIST_NAMESPACE::write
