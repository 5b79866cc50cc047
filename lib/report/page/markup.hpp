// The parts of the page that are plain HTML, and so are readable without the script.
#pragma once
#include <string>
#include <string_view>

#include "report/base/handles.hpp"
#include "report/model/function_ids.hpp"
#include "report/verdict/verdict.hpp"

namespace PERFHIST_NAMESPACE::report {

/// Escapes `text` for use as HTML text, or as an attribute value in double quotes.
std::string escaped_for_html(std::string_view text);

/// The section that states the verdict of `compare`.
std::string verdict_html(const Verdict& verdict, FunctionIds& ids);

}  // namespace PERFHIST_NAMESPACE::report
