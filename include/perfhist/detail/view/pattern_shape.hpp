#pragma once
#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// What must be known of a regular expression before `std::regex` may see it. Syntax errors are left to that.
struct PatternShape {
  /// The recursion of `std::regex`, in compiling and in matching, is no deeper than a pattern's size.
  static constexpr std::size_t kLargest = 2048;

  explicit PatternShape(const std::string& text) {
    struct Group {
      std::size_t size_before;
      bool is_in_lookahead;
    };
    std::vector<Group> groups{{0, false}};
    bool is_in_head = true;      // Among the lookaheads that the pattern starts with.
    std::size_t item_start = 0;  // The size before the item that a quantifier would repeat.
    for (std::size_t at = 0; at < text.size() && size <= kLargest; ++at) {
      const char symbol = text[at], next = text[at + 1];
      if (groups.size() == 1 && is_in_head && text.compare(at, 5, "(?=.*") != 0) {
        is_in_head = false;
        scans_whole_line &= text.compare(at, 2, ".*") == 0;
      }
      scans_whole_line &= symbol != '|' || groups.size() > (is_in_head ? 2 : 1);
      if (symbol == '{') {
        const std::size_t end = std::min(text.find('}', at), text.size() - 1), comma = text.find(',', at);
        const auto count_after = [&](std::size_t mark) {
          return std::min<std::size_t>(std::strtoul(&text[mark + 1], nullptr, 10), kLargest + 1);
        };
        const std::size_t copies = std::max(count_after(at), comma < end ? count_after(comma) : 0);
        size += (size - item_start) * std::max<std::size_t>(copies, 1) - (size - item_start) + 1;
        at = end;
        continue;
      }
      if (symbol != '*' && symbol != '+' && symbol != '?') item_start = size;
      const bool is_anchor = symbol == '^' || (symbol == '\\' && (next == 'b' || next == 'B'));
      has_anchor_in_lookahead |= is_anchor && groups.back().is_in_lookahead;
      has_back_reference |= symbol == '\\' && next >= '1' && next <= '9';
      if (symbol == '\\') at += next == 'c' ? 2 : 1;
      if (symbol == '[') at = end_of_class(text, at);
      if (symbol == '(') {
        const bool is_lookahead = text.compare(at, 3, "(?=") == 0 || text.compare(at, 3, "(?!") == 0;
        groups.push_back({size, is_lookahead || groups.back().is_in_lookahead});
      }
      if (symbol == ')' && groups.size() > 1) {
        item_start = groups.back().size_before;
        groups.pop_back();
      }
      ++size;
    }
  }

  std::size_t size = 0;  ///< In characters, classes and operators, with each `{n}` written out.
  bool has_anchor_in_lookahead = false;  ///< `^`, `\b` or `\B`, which depend on the character before.
  bool has_back_reference = false;
  bool has_reversed_range = false;  ///< As in `[b-a]`, which libc++ would take for an empty class.
  /// Each of its parts starts with `.*`, as in `(?=.*a)(?=.*b)`, so it need only be tried where a line
  /// starts.
  bool scans_whole_line = true;

 private:
  std::size_t end_of_class(const std::string& text, std::size_t at) {
    for (++at; at < text.size() && text[at] != ']'; ++at) {
      const char next = text[at + 1];
      if (text[at] == '\\') {
        at += next == 'c' ? 2 : next == 'x' ? 3 : next == 'u' ? 5 : 1;
      } else if (text[at] == '[' && (next == ':' || next == '.' || next == '=')) {  // As in [[:alpha:]].
        at = std::min(text.find(']', text.find(next, at + 2)), text.size());
      } else if (next == '-' && at + 2 < text.size() && text[at] != '^' && text[at + 2] != ']' &&
                 text[at + 2] != '\\' && text[at + 2] != '[') {
        has_reversed_range |= static_cast<unsigned char>(text[at]) > static_cast<unsigned char>(text[at + 2]);
        at += 2;
      }
    }
    return at;
  }
};

}  // namespace PERFHIST_NAMESPACE::detail
