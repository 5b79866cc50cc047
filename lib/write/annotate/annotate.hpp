// The reports of `perfhist annotate`, as text or JSON.
#pragma once
#include <array>
#include <set>

#include "analysis/base/pairing.hpp"
#include "perfhist/annotation.hpp"
#include "write/base/json.hpp"
#include "write/model/report_settings.hpp"

namespace PERFHIST_NAMESPACE::write {

void report_annotation(Output& out, const ReportSettings& settings, const ShownProfile& profile);

/// The baseline comes first in `profiles`.
void report_line_diff(Output& out, const ReportSettings& settings, std::span<const ShownProfile> profiles,
                      std::span<const EventSet> sets);

/// Adds the member "stale", if the line's source is in doubt.
void write_doubt(Json& json, const AnnotatedLine& line);
/// Warns of each source that is shown though in doubt, and is not yet in `told`.
void warn_of_doubts(const Annotation& annotation, std::set<std::string>& told, const Warn& warn);

}  // namespace PERFHIST_NAMESPACE::write
