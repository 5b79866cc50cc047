#pragma once
#include <absl/strings/str_replace.h>

#include <string>
#include <string_view>

#include "write/base/printable.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Escapes `text` for use as HTML text, or as an attribute value in double quotes.
inline std::string escaped_for_html(std::string_view text) {
  return absl::StrReplaceAll(printable(text),
                             {{"<", "&#60;"}, {">", "&#62;"}, {"&", "&#38;"}, {"\"", "&#34;"}});
}

}  // namespace PERFHIST_NAMESPACE::write
