#pragma once
#include "report/model/report_settings.hpp"
#include "report/request.hpp"

namespace PERFHIST_NAMESPACE::report {

/// Fills in default `settings`, which then point into the request. Throws UsageError on a bad option.
void take_settings(const Request& request, ReportSettings& settings);

/// `view` gets its own copies of the texts.
void take_view(const Request& request, ViewSettings& view);
Criteria criteria_of(const ph_write_opts& opts);

}  // namespace PERFHIST_NAMESPACE::report
