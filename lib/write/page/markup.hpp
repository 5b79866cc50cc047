// The parts of the page that are plain HTML, and so are readable without the script.
#pragma once
#include <string>
#include <string_view>

#include "analysis/base/function_ids.hpp"
#include "analysis/verdict/verdict.hpp"
#include "write/base/analysis.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Escapes `text` for use as HTML text, or as an attribute value in double quotes.
std::string escaped_for_html(std::string_view text);

/// The section that states the verdict of `compare`.
std::string verdict_html(const Verdict& verdict, FunctionIds& ids);

}  // namespace PERFHIST_NAMESPACE::write
