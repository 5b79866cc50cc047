#pragma once
#include <string>
#include <string_view>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::text {

/// The length of the character that `text` starts with, or 0 if that is not UTF-8. The C library's decoder
/// would need a locale, and accepts code points that protobuf's readers refuse.
inline std::size_t utf8_length(std::string_view text) {
  const auto byte = [&](std::size_t index) { return static_cast<unsigned char>(text[index]); };
  if (byte(0) < 0x80) return 1;
  const std::size_t length = byte(0) >= 0xf0 ? 4 : byte(0) >= 0xe0 ? 3 : 2;
  if (byte(0) < 0xc2 || byte(0) > 0xf4 || text.size() < length) return 0;
  char32_t code = byte(0) & (0x7fU >> length);
  for (std::size_t index = 1; index < length; ++index) {
    if ((byte(index) & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte(index) & 0x3fU);
  }
  const bool is_overlong = code < (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
  return is_overlong || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? 0 : length;
}

/// Each byte that is not UTF-8 becomes `\xNN`, so that different texts stay different.
inline std::string valid_utf8(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string valid;
  valid.reserve(text.size());
  while (!text.empty()) {
    const std::size_t length = utf8_length(text), byte = static_cast<unsigned char>(text[0]);
    length != 0 ? valid.append(text.substr(0, length))
                : valid.append({'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]});
    text.remove_prefix(length != 0 ? length : 1);
  }
  return valid;
}

}  // namespace PERFHIST_NAMESPACE::text
