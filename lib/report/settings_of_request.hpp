#pragma once
#include "report/model/report_settings.hpp"
#include "report/request.hpp"

namespace PERFHIST_NAMESPACE::report {

/// Fills in default `settings`, which then point into the request. Throws UsageError on a bad option.
void take_settings(const Request& request, ReportSettings& settings);

}  // namespace PERFHIST_NAMESPACE::report
