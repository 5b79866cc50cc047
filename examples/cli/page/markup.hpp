// What stands in the page as HTML, and so can be read before, or without, its script.
#pragma once
#include <span>
#include <string>
#include <string_view>

#include "handles.hpp"

namespace cli {

/// Text, or the value of an attribute in double quotes.
std::string escaped_for_html(std::string_view text);

/// The head and the top rows of the table of functions. `functions` has the keys dso and symbol.
std::string top_rows_html(const Diff<Hists>& functions, std::span<const double> bases);

}  // namespace cli
