#pragma once
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <locale>
#include <string>
#include <vector>

// With ASan, g++ 12 sees uninitialised functions in this header (GCC bug 105562).
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <regex>
#pragma GCC diagnostic pop

#include "perfhist/detail/store/tables.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A regular expression that is tried once on each distinct name. glibc's regcomp is not used, because it
/// frees memory twice when an allocation fails.
class NamePattern {
 public:
  /// `role` names the option in an error.
  static Result<NamePattern> compile(const std::string& expression, const char* role) {
    if (unrolled_size(expression) > kLongest) {
      return Status{ErrorCode::limit,
                    std::string(role) + " is longer than the limit of 2048 bytes, with its {n} written out"};
    }
    NamePattern pattern;
    pattern.regex_.imbue(std::locale::classic());
    try {
      pattern.regex_.assign(expression, kSyntax);  // By itself, so that its brackets must pair.
      pattern.regex_.assign("[^]*(?:" + expression + ")", kSyntax);  // One pass, not one from each start.
    } catch (const std::regex_error& error) {
      return Status{ErrorCode::invalid, std::string(role) + " '" + expression + "': " + error.what()};
    }
    return pattern;
  }

  /// The empty name, which is that of no symbol, never matches.
  bool matches(const Tables& tables, StringId name) {
    if (name == kEmptyString) return false;
    Verdict& verdict = verdicts_.extended_to(name, Verdict::untried);
    if (verdict == Verdict::untried) {
      const std::string_view text = tables.strings[name];
      const bool found =
          std::regex_search(text.begin(), text.end(), regex_, std::regex_constants::match_continuous);
      verdict = found ? Verdict::yes : Verdict::no;
    }
    return verdict == Verdict::yes;
  }

 private:
  enum class Verdict : std::uint8_t { untried, no, yes };

  // The matcher recurses into the pattern. Unless it is polynomial, it also does for each byte of a name.
  static constexpr std::size_t kLongest = 2048;
  static constexpr auto kSyntax =
      std::regex::ECMAScript | std::regex::nosubs | std::regex_constants::__polynomial;

  /// At least the size that it would have with no counted repetitions.
  static std::size_t unrolled_size(const std::string& text) {
    std::size_t size = 0;
    bool in_count = false;
    for (std::size_t at = 0; at < text.size() && size <= kLongest; ++at, ++size) {
      in_count = text[at] == '{' || (in_count && text[at] != '}');
      if (!in_count || (text[at] != '{' && text[at] != ',')) continue;
      const std::size_t count = std::min<std::size_t>(std::strtoul(&text[at + 1], nullptr, 10), kLongest);
      const std::size_t brace = text.rfind('{', at);
      const bool repeats_more = brace > 0 && (text[brace - 1] == ')' || text[brace - 1] == '}');
      size += count * (repeats_more ? size : 1);
    }
    return size;
  }

  std::regex regex_;
  PagedVector<Verdict, StringId> verdicts_;
};

}  // namespace PERFHIST_NAMESPACE::detail
