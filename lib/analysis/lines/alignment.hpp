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
