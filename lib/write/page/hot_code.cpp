#include "write/page/hot_code.hpp"

#include "write/text/annotation_text.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

constexpr std::uint32_t kMostFunctions = 20;

/// The instructions are left out if they do not fit.
std::string text_of(const AnnotatedFunction& function, const Totals& totals, std::size_t room) {
  std::string text = listing_of(function, totals, has_code(function));
  if (text.size() <= room) return text;
  return listing_of(function, totals, false) + "Its instructions do not fit; run perfhist annotate.\n";
}

}  // namespace

std::size_t write_hot_code(Json& json, const PageEvent& event, FunctionIds& ids, std::size_t room) {
  AnnotationOptions opts = event.page().annotation.value_or(
      AnnotationOptions{.flags = PH_ANNOTATION_NO_SOURCE | PH_ANNOTATION_QUIET});
  if (opts.max_functions == 0) opts.max_functions = kMostFunctions;
  std::vector<Filter> filters;
  const auto annotation =
      Annotation::if_supported(event.events().back().evsel, opts, event.view_of(event.scopes()[0], filters));
  if (!annotation) return 0;
  std::size_t used = 0;
  json.key("code").begin_array();
  for (const AnnotatedFunction& function : annotation->functions) {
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

}  // namespace PERFHIST_NAMESPACE::write
