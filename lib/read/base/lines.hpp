// What the readers of text share.
#pragma once
#include <functional>
#include <string>
#include <unordered_map>

#include "read/base/format.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::read {

inline constexpr std::size_t kLongestLine = std::size_t{64} << 20;

struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return hash_text(text); }
};

/// What a reader has made of each text that it has met. Keys and values never move.
template <typename Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

/// The head of a file, less a byte order mark. Empty if it is no text.
inline std::string_view head_as_text(std::string_view head) {
  if (head.starts_with(text::kByteOrderMark)) head.remove_prefix(text::kByteOrderMark.size());
  return head.find('\0') == std::string_view::npos ? head : "";
}

/// Calls `visit(line)` for each line, without the blanks at its end. A failure gets the line's number.
/// Returns whether the last one ends in a newline. If it does not, and `is_cut` says so of it, it is left
/// out.
template <typename Visit>
bool for_each_line(Input& input, Destination& destination, const Visit& visit,
                   const std::function<bool(std::string_view)>& is_cut = nullptr) {
  std::uint64_t number = 1;
  const auto deliver = [&](std::string_view line) {
    // Files that were joined with cat have a mark at the start of each.
    if (line.starts_with(text::kByteOrderMark)) line.remove_prefix(text::kByteOrderMark.size());
    while (!line.empty() && text::is_blank(line.back())) line.remove_suffix(1);
    if (line.find('\r') != line.npos)
      fail(ErrorCode::format, "it has a carriage return; lines must end in LF or CRLF");
    if (line.find('\0') != line.npos) fail(ErrorCode::format, "it has a NUL byte, so it is not text");
    visit(line);
    ++number;
  };
  try {
    std::string partial;
    const auto extended = [&](std::string_view more) -> std::string_view {
      if (partial.size() + more.size() > kLongestLine)
        fail(ErrorCode::limit, "it is longer than the limit of 64 MiB");
      return partial.empty() ? more : partial.append(more);
    };
    for (std::string_view piece; !(piece = input.next_piece()).empty();) {
      destination.report_progress(input.position(), input.known_size());
      for (std::size_t end = 0; (end = piece.find('\n')) != piece.npos; piece.remove_prefix(end + 1)) {
        deliver(extended(piece.substr(0, end)));
        partial.clear();
      }
      if (const std::string_view rest = extended(piece); partial.empty()) partial = rest;
    }
    if (!partial.empty() && !(is_cut && is_cut(partial))) deliver(partial);
    return partial.empty();
  } catch (const ReadError& error) {
    throw located("line " + std::to_string(number), error);
  }
}

}  // namespace PERFHIST_NAMESPACE::read
