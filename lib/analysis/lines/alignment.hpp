// Pairs the lines of two versions of a function.
#pragma once
#include <span>
#include <vector>

#include "perfhist/annotation.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// One function of the source in one build. The compiler may have split or copied it.
struct Version {
  Version() = default;
  explicit Version(std::span<const AnnotatedFunction* const> functions);

  std::vector<AnnotatedLine> lines;
  std::string_view file;  ///< The function's own. Empty if it has no lines.
  std::uint32_t entry_line = 0;
};

/// Pairs the functions of one name by their files, and then by the nearest line. One with no partner gets an
/// empty one.
std::vector<std::pair<Version, Version>> pair_namesakes(std::span<const AnnotatedFunction> before,
                                                        std::span<const AnnotatedFunction> after);

/// What to add to a line number of the older version of a function to get the newer one's. Lines pair by
/// their distance from the function's entry, or by their numbers if either entry is unknown, which is 0.
inline std::int64_t line_shift(std::uint32_t entry_before, std::uint32_t entry_after) {
  return entry_before != 0 && entry_after != 0 ? std::int64_t{entry_after} - entry_before : 0;
}

/// One of the two may be null.
struct LinePair {
  const AnnotatedLine *before, *after;
};

struct Alignment {
  /// If not, by each line's distance from the function's entry or else by its number, and no line counts as
  /// added or removed.
  bool is_by_text = false;
  std::vector<LinePair> pairs;  ///< They point into the versions. Mere context is left out.
};

Alignment align(const Version& before, const Version& after);

}  // namespace PERFHIST_NAMESPACE::analysis
