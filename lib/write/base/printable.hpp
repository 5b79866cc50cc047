// Names in a profile are untrusted, so they are escaped here before they reach a terminal.
#pragma once
#include <string>
#include <string_view>

#include "perfhist/text.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Whether every byte is a printable ASCII character. Has no early exit, so that it is vectorized.
inline bool is_plain_ascii(std::string_view text) {
  unsigned char others = 0;
  for (const char c : text)
    others |= static_cast<unsigned char>(static_cast<unsigned char>(c - ' ') > '~' - ' ');
  return others == 0;
}

/// Appends `text`, with `\xNN` for each byte of a control character or of invalid UTF-8.
/// Returns the number of terminal columns that this takes.
std::size_t append_printable(std::string& out, std::string_view text);

/// Appends `text`, with `escape` in place of each `special`.
inline void append_escaped(std::string& out, std::string_view text, char special, std::string_view escape) {
  for (std::size_t at = 0; (at = text.find(special)) != text.npos; text.remove_prefix(at + 1))
    out.append(text.substr(0, at)).append(escape);
  out.append(text);
}

}  // namespace PERFHIST_NAMESPACE::write
