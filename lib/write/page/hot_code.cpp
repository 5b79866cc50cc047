#include "write/page/hot_code.hpp"

#include <string>
#include <utility>

#include "perfhist/annotation.hpp"
#include "write/text/annotation_text.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

constexpr std::uint32_t kDefaultFunctions = 20;  // Each may need its debug information read.

/// The instructions are left out if they do not fit.
std::string listing_within(const AnnotatedFunction& function, const Totals& totals, std::size_t max_bytes) {
  std::string text = listing_of(function, totals, has_code(function));
  if (text.size() <= max_bytes) return text;
  return listing_of(function, totals, false) + "Its instructions do not fit; run perfhist annotate.\n";
}

}  // namespace

std::size_t write_hot_code(Json& json, const PageEvent& event, FunctionIds& ids, std::size_t max_bytes) {
  AnnotationOptions options =
      event.page().annotation.value_or(AnnotationOptions{.max_functions = 0, .source = false, .quiet = true});
  if (options.max_functions == 0) options.max_functions = kDefaultFunctions;
  options.view = event.view();
  Result<Annotation> result = create_annotation(*event.events().back(), options);
  if (result.status().code() == ErrorCode::unsupported) return 0;  // This build cannot annotate.
  const Annotation annotation = must(std::move(result));
  std::size_t used = 0;
  json.key("code").begin_array();
  for (const AnnotatedFunction& function : annotation.functions) {
    if (!has_lines(function) && !has_code(function)) continue;
    // Half of what is left is kept for the functions that follow.
    const std::string text = listing_within(function, annotation.totals, (max_bytes - used) / 2);
    if (text.size() > max_bytes - used) continue;
    used += text.size();
    json.begin_object();
    json.key("id").integer(ids.of(function.name, function.dso));
    json.key("text").string(text);
    json.end_object();
  }
  json.end_array();
  return used;
}

}  // namespace PERFHIST_NAMESPACE::write
