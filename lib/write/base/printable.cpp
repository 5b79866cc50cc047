#include "write/base/printable.hpp"

#include <clocale>
#include <cwchar>
#include <cwctype>

namespace PERFHIST_NAMESPACE::write {
namespace {

/// Makes the C library read UTF-8 on this thread, for a scope, whatever the user's locale.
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

std::size_t append_escaped(std::string& out, char byte) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  const auto value = static_cast<unsigned char>(byte);
  const char escape[] = {'\\', 'x', kDigits[value / 16], kDigits[value % 16]};
  out.append(escape, sizeof escape);
  return sizeof escape;
}

}  // namespace

std::wstring widened(std::string_view text) {
  const Utf8Scope utf8;
  std::wstring wide(text.size(), L'\0');
  std::mbstate_t state{};
  const char* rest = text.data();
  const std::size_t size = mbsnrtowcs(wide.data(), &rest, text.size(), wide.size(), &state);
  wide.resize(size <= wide.size() ? size : 0);
  return wide;
}

std::size_t append_printable(std::string& out, std::string_view text) {
  if (is_plain_ascii(text)) {
    out += text;
    return text.size();
  }
  const Utf8Scope utf8;
  std::size_t width = 0;
  while (!text.empty()) {
    std::mbstate_t state{};
    wchar_t c = 0;
    const std::size_t length = std::mbrtowc(&c, text.data(), text.size(), &state);
    const bool decoded = length <= text.size();
    if (decoded && std::iswprint(static_cast<wint_t>(c)) != 0 && !reorders_text(c)) {
      out += text.substr(0, length);
      width += static_cast<std::size_t>(wcwidth(c));
      text.remove_prefix(length);
    } else {
      width += append_escaped(out, text.front());
      text.remove_prefix(1);
    }
  }
  return width;
}

}  // namespace PERFHIST_NAMESPACE::write
