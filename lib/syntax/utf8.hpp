// The library's one decoder of UTF-8.
#pragma once
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::text {

struct Character {
  char32_t code;
  std::size_t length;  ///< In bytes.
};

/// The character that `text` starts with. Nothing if it is empty, or does not start with UTF-8. The C
/// library's decoder would need a locale, and accepts code points that protobuf's readers refuse.
inline std::optional<Character> decode_utf8(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto byte = [&](std::size_t index) { return static_cast<unsigned char>(text[index]); };
  if (byte(0) < 0x80) return Character{byte(0), 1};
  const std::size_t length = byte(0) >= 0xf0 ? 4 : byte(0) >= 0xe0 ? 3 : 2;
  if (byte(0) < 0xc2 || byte(0) > 0xf4 || text.size() < length) return std::nullopt;
  char32_t code = byte(0) & (0x7fU >> length);
  for (std::size_t index = 1; index < length; ++index) {
    if ((byte(index) & 0xc0) != 0x80) return std::nullopt;
    code = code << 6 | (byte(index) & 0x3fU);
  }
  const bool is_overlong = code < (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
  if (is_overlong || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return std::nullopt;
  return Character{code, length};
}

/// The length of what `append_utf8` writes for a byte that it does not keep.
inline constexpr std::size_t kEscapeLength = 4;

/// Appends `text`, with `\xNN` for each byte that is not UTF-8, or is of a character that `keeps(code)`
/// refuses. `keeps` sees each character once, in order. Returns how many bytes were escaped.
template <typename Keeps>
std::size_t append_utf8(std::string& out, std::string_view text, const Keeps& keeps) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::size_t nr_escaped = 0;
  while (!text.empty()) {
    if (const std::optional<Character> character = decode_utf8(text); character && keeps(character->code)) {
      out.append(text.substr(0, character->length));
      text.remove_prefix(character->length);
    } else {
      const std::size_t byte = static_cast<unsigned char>(text[0]);
      out.append({'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]});
      text.remove_prefix(1);
      ++nr_escaped;
    }
  }
  return nr_escaped;
}

/// Each byte that is not UTF-8 becomes `\xNN`, so that different texts stay different.
inline std::string valid_utf8(std::string_view text) {
  std::string valid;
  valid.reserve(text.size());
  append_utf8(valid, text, [](char32_t /*code*/) { return true; });
  return valid;
}

}  // namespace PERFHIST_NAMESPACE::text
