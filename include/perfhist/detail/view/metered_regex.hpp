// `std::regex` with a limit on its work. glibc's regcomp is not used, because it has no lookaheads and frees
// memory twice when an allocation fails.
#pragma once
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <locale>
#include <string>
#include <string_view>

// With ASan, g++ 12 sees uninitialised functions in this header (GCC bug 105562).
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <regex>
#pragma GCC diagnostic pop

#include "perfhist/detail/view/pattern_shape.hpp"

namespace PERFHIST_NAMESPACE::detail {

class MeteredRegex {
 public:
  /// The steps that matching may still take. Running out throws `std::regex_error`.
  struct Meter {
    void spend(std::int64_t steps) {
      steps_left -= steps;
      if (steps_left < 0) throw std::regex_error(std::regex_constants::error_complexity);
    }
    std::int64_t steps_left = 0;
    std::int64_t steps_per_byte = 1;  ///< The cost of moving on in a text, whatever is then tested.
  };

  /// Throws `std::regex_error`. If a lookahead has an anchor, `^` and `$` match at line breaks.
  MeteredRegex(const std::string& expression, bool ignores_case, const PatternShape& shape)
      : by_lines_(shape.has_anchor_in_lookahead) {
    auto syntax = std::regex::ECMAScript | std::regex::nosubs | kEngine;
    if (ignores_case) syntax |= std::regex::icase;
    if (by_lines_) syntax |= std::regex::multiline;
    regex_.imbue(std::locale::classic());
    regex_.assign(expression, syntax);  // By itself first, so that its brackets must pair.
    // One pass over a text, not one from each start.
    const std::string start = shape.scans_whole_line ? "(?:[^]*[\\n\\r])?" : "[^]*";
    regex_.assign(start + "(?:" + expression + ")", syntax);
  }

  bool is_found_in(std::string_view text, Meter& meter) const {
    auto flags = std::regex_constants::match_continuous;
    std::string line;
    if (by_lines_) {
      // A lookahead takes its own start for that of the text, unless it may read the character before.
      text = std::string_view(line.append("\n").append(text)).substr(1);
      flags |= std::regex_constants::match_prev_avail;
    }
    return search(text, flags, meter);
  }

 private:
#ifdef __GLIBCXX__
  // libstdc++ would recurse for each byte of a text unless it is polynomial. It takes every step through the
  // text's iterators, so those do the metering.
  static constexpr auto kEngine = std::regex_constants::__polynomial;
  using Traits = std::regex_traits<char>;

  struct Cursor : std::iterator_traits<const char*> {
    using iterator_category = std::bidirectional_iterator_tag;
    using iterator_concept = iterator_category;

    const char& operator*() const { return *at; }
    Cursor& operator++() {
      meter->spend(meter->steps_per_byte);
      ++at;
      return *this;
    }
    Cursor& operator--() {
      --at;
      return *this;
    }
    bool operator==(const Cursor& other) const {
      if (meter != nullptr) meter->spend(1);
      return at == other.at;
    }

    const char* at = nullptr;
    Meter* meter = nullptr;
  };

  bool search(std::string_view text, std::regex_constants::match_flag_type flags, Meter& meter) const {
    return std::regex_search(Cursor{{}, text.data(), &meter}, Cursor{{}, text.data() + text.size(), &meter},
                             regex_, flags);
  }
#else
  // libc++ backtracks on the heap, over a plain copy of the text. With `collate` it has its traits translate
  // each character that it tests, so those do the metering.
  static constexpr auto kEngine = std::regex::collate;

  struct Traits : std::regex_traits<char> {
    char translate(char byte) const {
      if (meter != nullptr) meter->spend(1);
      return byte;
    }
    char translate_nocase(char byte) const { return regex_traits::translate_nocase(translate(byte)); }

    static inline thread_local Meter* meter = nullptr;  // Set only during a search.
  };

  bool search(std::string_view text, std::regex_constants::match_flag_type flags, Meter& meter) const {
    struct Scope {
      ~Scope() { Traits::meter = nullptr; }
    } const scope;
    Traits::meter = &meter;
    return std::regex_search(text.data(), text.data() + text.size(), regex_, flags);
  }
#endif

  std::basic_regex<char, Traits> regex_;
  bool by_lines_;
};

}  // namespace PERFHIST_NAMESPACE::detail
