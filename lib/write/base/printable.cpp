#include "write/base/printable.hpp"

#include <clocale>
#include <cwchar>
#include <cwctype>

#include "syntax/utf8.hpp"

namespace PERFHIST_NAMESPACE {
namespace write {
namespace {

/// Makes the C library know all of Unicode on this thread, for a scope, whatever the user's locale.
class Utf8Scope {
 public:
  Utf8Scope() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(utf8);
  }
  Utf8Scope(const Utf8Scope&) = delete;
  Utf8Scope& operator=(const Utf8Scope&) = delete;
  ~Utf8Scope() { uselocale(previous_); }

 private:
  locale_t previous_;
};

/// Unicode's bidirectional embeddings, overrides and isolates, which would reorder the rest of a row.
bool reorders_text(wchar_t c) { return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069); }

}  // namespace

std::size_t append_printable(std::string& out, std::string_view text) {
  if (is_plain_ascii(text)) {
    out += text;
    return text.size();
  }
  const Utf8Scope utf8;
  std::size_t width = 0;
  const std::size_t nr_escaped = text::append_utf8(out, text, [&](char32_t code) {
    const auto c = static_cast<wchar_t>(code);
    if (std::iswprint(static_cast<wint_t>(code)) == 0 || reorders_text(c)) return false;
    width += static_cast<std::size_t>(wcwidth(c));
    return true;
  });
  return width + nr_escaped * text::kEscapeLength;
}

}  // namespace write

std::string printable(std::string_view text) {
  std::string result;
  write::append_printable(result, text);
  return result;
}

std::size_t terminal_width(std::string_view text) {
  std::string copy;
  return write::is_plain_ascii(text) ? text.size() : write::append_printable(copy, text);
}

std::size_t character_length(std::string_view text) {
  const std::optional<text::Character> character = text::decode_utf8(text);
  return character ? character->length : text.empty() ? 0 : 1;
}

}  // namespace PERFHIST_NAMESPACE
