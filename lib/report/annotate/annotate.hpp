// The reports of `perfhist annotate`, as text or JSON.
#pragma once
#include <array>
#include <set>

#include "report/base/json.hpp"
#include "report/model/annotation.hpp"
#include "report/model/report_settings.hpp"

namespace PERFHIST_NAMESPACE::report {

void report_annotation(Output& out, const ReportSettings& settings, const ph_annotation_opts& opts,
                       const Profile& profile, const Warn& warn);

/// The baseline comes first in `opts` and `profiles`.
void report_line_diff(Output& out, const ReportSettings& settings, std::array<ph_annotation_opts, 2> opts,
                      std::span<const Profile> profiles, std::span<const EventSet> sets, const Warn& warn);

/// Adds the member "stale", if the line's source is in doubt.
void write_doubt(Json& json, const ph_annotated_line& line);
/// Warns of each source in doubt that is not yet in `told`.
void warn_of_doubts(const AnnotationSnapshot& annotation, std::set<std::string>& told, const Warn& warn);

/// Says that no sample is in the function, and names some that may have been meant.
Failure no_such_function(std::string_view name, std::span<const Event> events);

}  // namespace PERFHIST_NAMESPACE::report
