#include "options.hpp"

#include "object_cache.hpp"

namespace PERFHIST_NAMESPACE::capi {

DiffOptions to_diff_options(const ph_diff_opts* opts) {
  const ph_diff_opts given = options(opts, "opts");
  known_bits(given.reserved, 0, "opts->reserved");
  return {.compute = known_value(given.compute, DiffCompute::share, "opts->compute"),
          .order = given.order,
          .baseline_weight = given.baseline_weight != 0 ? given.baseline_weight : 1,
          .weight = given.weight != 0 ? given.weight : 1,
          .baseline_only = known_bits(given.flags, PH_DIFF_FLAG_BASELINE_ONLY, "opts->flags") != 0};
}

AnnotationOptions to_annotation_options(const ph_annotation_opts* opts) {
  const ph_annotation_opts given = options(opts, "opts");
  known_bits(given.flags, 2 * PH_ANNOTATION_QUIET - 1, "opts->flags");
  const auto has = [&](std::uint32_t flag) { return (given.flags & flag) != 0; };
  AnnotationOptions converted{.source = !has(PH_ANNOTATION_NO_SOURCE),
                              .assembly = !has(PH_ANNOTATION_NO_ASSEMBLY),
                              .inlined_lines = has(PH_ANNOTATION_INLINED_LINES),
                              .intel_syntax = has(PH_ANNOTATION_INTEL),
                              .quiet = has(PH_ANNOTATION_QUIET)};
  if (given.function != nullptr) converted.function = given.function;
  if (given.max_functions != 0) converted.max_functions = given.max_functions;
  converted.source_dirs = to_texts(given.source_dirs);
  for (const std::string& text : to_texts(given.prefix_maps)) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos)
      refuse(ErrorCode::invalid, "the prefix map '" + text + "' is not OLD=NEW");
    converted.prefix_maps.push_back({text.substr(0, equals), text.substr(equals + 1)});
  }
  converted.open_source = to_file_source(given.open_source, given.ctx);
  return converted;
}

TimelineOptions to_timeline_options(const ph_timeline_opts* opts) {
  const ph_timeline_opts given = options(opts, "opts");
  known_bits(given.reserved, 0, "opts->reserved");
  TimelineOptions converted{.max_threads = given.max_threads};
  if (given.nr_slices != 0) converted.nr_slices = given.nr_slices;
  if (given.max_listed != 0) converted.max_listed = given.max_listed;
  return converted;
}

RequestsOptions to_requests_options(const ph_requests_opts* opts) {
  const ph_requests_opts given = options(opts, "opts");
  RequestsOptions converted{.event = optional_text(given.event), .name = optional_text(given.name)};
  if (given.slow_above != 0) converted.slow_above = given.slow_above;
  return converted;
}

}  // namespace PERFHIST_NAMESPACE::capi
