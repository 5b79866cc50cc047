// Turns a regular expression in ECMAScript's syntax into one that PCRE2 matches in a single pass. Most syntax
// errors are left to PCRE2.
#pragma once
#include <absl/strings/ascii.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// With each `{n}` written out. It bounds the states that are alive at one byte of a name.
inline constexpr std::size_t kMaxPatternSize = 2048;

class PatternTranslator {
 public:
  explicit PatternTranslator(std::string text) : text_(std::move(text)) {}

  /// A failure's message says only the cause.
  Result<std::string> translate() && {
    while (at_ < text_.size() && size_ <= kMaxPatternSize) PERFHIST_TRY(take_item());
    if (std::max(size_, text_.size()) > kMaxPatternSize) {
      return Status{ErrorCode::limit, "is longer than the limit of " + std::to_string(kMaxPatternSize) +
                                          " bytes, with its {n} written out"};
    }
    if (is_only_lookaheads(text_)) out_.insert(0, "(?<!.)");  // Only where a line starts.
    // Tried from each start in turn, an endless repeat would read the rest of the name each time.
    return has_endless_repeat_ ? "^[^]*(?:" + out_ + ")" : out_;
  }

 private:
  static Status invalid(const char* cause) { return {ErrorCode::invalid, cause}; }

  /// Whether the pattern is like `(?=.*a)(?=.*b)`. If that matches anywhere in a line, it does at its start.
  static bool is_only_lookaheads(std::string_view text) {
    while (text.starts_with("(?=.*")) {
      const std::size_t end = text.find_first_of("()|[\\", 1);
      if (end == std::string_view::npos || text[end] != ')') return false;
      text.remove_prefix(end + 1);
    }
    return text.empty();
  }

  Status take_item() {
    const char symbol = text_[at_];
    const bool follows_repeat = std::exchange(is_after_repeat_, false);
    const std::string atom = std::exchange(atom_, {});
    if (symbol == '{' && take_counts(atom)) return {};
    if (symbol == '*' || symbol == '+' || symbol == '?') {
      if (symbol == '+' && follows_repeat) return invalid("a repeat cannot be repeated without a group");
      // PCRE2 keeps a state for each count of a repeat, but only one for `*`.
      out_ += symbol == '+' && !atom.empty() ? atom + "*" : std::string(1, symbol);
      has_endless_repeat_ |= symbol != '?';
      is_after_repeat_ = true;
      ++at_;
    } else if (symbol == '(' || symbol == ')') {
      PERFHIST_TRY(take_parenthesis());
    } else if (symbol == '\\' && text_[at_ + 1] >= '1' && text_[at_ + 1] <= '9') {
      return invalid("back-references are not supported");
    } else {
      item_start_ = size_;
      atom_ = symbol == '[' ? take_class() : take_character();
      out_ += atom_;
      if (atom_ == "|" || atom_ == "^" || atom_ == "$") atom_.clear();
    }
    ++size_;
    return {};
  }

  /// Takes `{n}`, `{n,}` or `{n,m}`. Any other brace is a plain character.
  bool take_counts(const std::string& atom) {
    if (!absl::ascii_isdigit(static_cast<unsigned char>(text_[at_ + 1]))) return false;
    char* end = nullptr;
    const std::size_t least = std::strtoul(&text_[at_ + 1], &end, 10);
    const bool is_endless = end[0] == ',' && end[1] == '}';
    const std::size_t most = *end == ',' ? std::strtoul(end + 1, &end, 10) : least;
    if (*end != '}') return false;
    const std::string counts = text_.substr(at_, static_cast<std::size_t>(end + 1 - &text_[at_]));
    out_ += is_endless && !atom.empty() ? "{" + std::to_string(least) + "}" + atom + "*" : counts;
    at_ += counts.size();
    const std::size_t copies = std::clamp<std::size_t>(std::max(least, most), 1, kMaxPatternSize + 1);
    size_ += (size_ - item_start_) * (copies - 1) + 1;
    has_endless_repeat_ |= is_endless;
    return is_after_repeat_ = true;
  }

  Status take_parenthesis() {
    if (text_[at_] == '(') {
      const bool is_special = text_[at_ + 1] == '?';
      if (text_[at_ + 1] == '*') return invalid("there is nothing for * to repeat");
      if (is_special && text_.find_first_of(":=!<", at_ + 2) != at_ + 2)
        return invalid("the only flag is (?i), at the very start");
      group_starts_.push_back(size_);
    } else {
      if (group_starts_.empty()) return invalid("unmatched closing parenthesis");
      item_start_ = group_starts_.back();
      group_starts_.pop_back();
    }
    out_ += text_[at_++];
    return {};
  }

  /// One character, or one escape. A letter that means nothing in ECMAScript, such as `\z`, stands for
  /// itself.
  std::string take_character() {
    if (text_[at_] != '\\') return take(1);
    const char letter = text_[at_ + 1];
    const std::size_t nr_digits = letter == 'x' ? 2 : letter == 'u' ? 4 : 0;
    const std::size_t digits_end =
        std::min(text_.find_first_not_of("0123456789abcdefABCDEF", at_ + 2), text_.size());
    if (nr_digits != 0 && digits_end >= at_ + 2 + nr_digits) return take(2 + nr_digits);
    const std::string escape = take(letter == 'c' ? 3 : 2);
    if (letter == 'v') return "\\x0b";
    const bool is_known = std::string_view("bBcdDfnrsStwW").find(letter) != std::string_view::npos;
    return is_known || !absl::ascii_isalpha(static_cast<unsigned char>(letter)) ? escape : escape.substr(1);
  }

  std::string take_class() {
    std::string members = take(1);
    // PCRE2 would take `[:a:]` and `[.a.]` for POSIX classes in the wrong place.
    if (text_[at_] == ':' || text_[at_] == '.' || text_[at_] == '=') members += '\\';
    while (at_ < text_.size() && text_[at_] != ']') {
      const std::size_t name_end = text_.find_first_not_of("abcdefghijklmnopqrstuvwxyz", at_ + 2);
      const bool is_named = text_.compare(at_, 2, "[:") == 0 && name_end < text_.size() &&
                            text_.compare(name_end, 2, ":]") == 0;
      members += is_named ? take(name_end + 2 - at_) : take_character();
    }
    return members + take(1);
  }

  std::string take(std::size_t size) {
    std::string taken = text_.substr(at_, size);
    at_ += taken.size();
    return taken;
  }

  std::string text_, out_;
  std::string atom_;  // The character or class that was taken last, as PCRE2 reads it; empty after all else.
  std::size_t at_ = 0;
  std::size_t size_ = 0, item_start_ = 0;  // The second is the size before the item that `{n}` would repeat.
  std::vector<std::size_t> group_starts_;
  bool is_after_repeat_ = false, has_endless_repeat_ = false;
};

}  // namespace PERFHIST_NAMESPACE::detail
