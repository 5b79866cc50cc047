// The parsers of options, with those that hosts do not see.
#pragma once
#include <string_view>

#include "perfhist/parse.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Whether `word` is `name` or the start of it, in any case.
bool abbreviates(std::string_view word, std::string_view name);

}  // namespace PERFHIST_NAMESPACE::write
