// Options that both a snapshot and a report take. NULL means all defaults.
#pragma once
#include "convert.hpp"
#include "perfhist/annotation.hpp"
#include "perfhist/diff_value.hpp"
#include "perfhist/requests.hpp"
#include "perfhist/timeline.hpp"

namespace PERFHIST_NAMESPACE::capi {

DiffOptions to_diff_options(const ph_diff_opts* opts);
/// These two leave the view at its defaults, as a report ignores it.
AnnotationOptions to_annotation_options(const ph_annotation_opts* opts);
TimelineOptions to_timeline_options(const ph_timeline_opts* opts);
RequestsOptions to_requests_options(const ph_requests_opts* opts);

}  // namespace PERFHIST_NAMESPACE::capi
