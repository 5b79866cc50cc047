#include "report/page/hot_code.hpp"

#include "report/text/annotation_text.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

constexpr std::uint32_t kMostFunctions = 20;

/// The instructions are left out if they do not fit.
std::string text_of(const AnnotatedCode& function, const ph_annotation_info& totals, std::size_t room) {
  std::string text = listing_of(function, totals, has_code(function));
  if (text.size() <= room) return text;
  return listing_of(function, totals, false) + "Its instructions do not fit; run perfhist annotate.\n";
}

}  // namespace

std::size_t write_hot_code(Json& json, const PageEvent& event, FunctionIds& ids, std::size_t room) {
  ph_annotation_opts opts = event.page().annotation.value_or(
      ph_annotation_opts{.flags = PH_ANNOTATION_NO_SOURCE | PH_ANNOTATION_QUIET});
  if (opts.max_functions == 0) opts.max_functions = kMostFunctions;
  std::vector<ph_filter> filters;
  const auto annotation = AnnotationSnapshot::if_supported(event.events().back().evsel, opts,
                                                           event.view_of(event.scopes()[0], filters));
  if (!annotation) return 0;
  std::size_t used = 0;
  json.key("code").begin_array();
  for (const AnnotatedCode& function : annotation->functions) {
    if (!has_lines(function) && !has_code(function)) continue;
    const std::string text = text_of(function, annotation->info, (room - used) / 2);
    if (text.size() > room - used) continue;
    used += text.size();
    json.begin_object();
    json.key("id").integer(ids.of(function.info.name, function.info.dso));
    json.key("text").string(text);
    json.end_object();
  }
  json.end_array();
  return used;
}

}  // namespace PERFHIST_NAMESPACE::report
