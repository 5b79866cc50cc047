// Abseil may have a string_view of its own. The core calls none of its compiled functions that take or return
// a std::string, so a host on libc++ can link the system's Abseil.
#pragma once
#include <absl/strings/string_view.h>

#include <string_view>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

inline absl::string_view to_absl(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace PERFHIST_NAMESPACE::detail
