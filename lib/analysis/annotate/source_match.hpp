// What a text shows of being the source that was compiled.
#pragma once
#include <cstdint>
#include <string_view>

#include "analysis/annotate/source_text.hpp"
#include "perfhist/detail/store/object.hpp"

namespace PERFHIST_NAMESPACE::annotate {

enum class Match : std::uint8_t {
  unknown,    ///< The debug information has nothing to test it by.
  fits,       ///< It passes its checksum, or has its names and code where the compiler saw them.
  misplaced,  ///< Some code is elsewhere: it is another file, or code was generated from it with `#line`.
  differs,    ///< It fails its checksum, or a declaration has moved.
};

Match match_source(const SourceText& text, const detail::SourceFacts& facts);

/// Whether `text` has a word of `name`, as `parse` is one of `json::parse<char>`.
bool mentions(std::string_view text, std::string_view name);

/// Whether one has at least half of the other's lines.
bool are_versions_of_one_file(const SourceText& a, const SourceText& b);

}  // namespace PERFHIST_NAMESPACE::annotate
