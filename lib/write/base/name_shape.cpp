#include "write/base/name_shape.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

#include "write/base/printable.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

constexpr std::string_view kEllipsis = "\u2026";

bool is_in_word(char byte) {
  return absl::ascii_isalnum(static_cast<unsigned char>(byte)) || byte == '_' || byte == '#';
}

/// A part that needs the one before it to say anything.
bool is_nameless(std::string_view part) {
  return part.starts_with("operator()") || part.starts_with('{') || part.starts_with('<') || part == "_FUN";
}

}  // namespace

NameShape::NameShape(std::string_view name) : name_(name), closings_(name.size()), ranks_(name.size()) {
  pair_brackets();
  rank_parts();
  rank_folders();
  for (const std::string_view noise : {"(anonymous namespace)::", "__cxx11::", "__1::", "[abi:cxx11]"}) {
    for (std::size_t at = 0; (at = name.find(noise, at)) != name.npos; at += noise.size())
      mark(at, at + noise.size(), kNoise);
  }
}

void NameShape::pair_brackets() {
  constexpr std::string_view kOpenings = "<([", kClosings = ">)]";
  std::vector<std::uint32_t> open;
  for (std::size_t at = 0; at < name_.size(); ++at) {
    const std::string_view rest = name_.substr(at);
    if (rest.starts_with("operator")) {
      const std::string_view sign = rest.substr(8);
      // The demangler puts a blank between the sign and the arguments of a template.
      at += 7 + (sign.starts_with("()") || sign.starts_with("[]")
                     ? 2
                     : std::min({sign.find_first_not_of("<>=-"), sign.size(), std::size_t{3}}));
    } else if (rest.starts_with("->")) {
      ++at;
    } else if (kOpenings.find(rest[0]) != kOpenings.npos) {
      open.push_back(static_cast<std::uint32_t>(at));
    } else if (!open.empty() && kClosings.find(rest[0]) == kOpenings.find(name_[open.back()])) {
      closings_[open.back()] = static_cast<std::uint32_t>(at);
      open.pop_back();
    }
  }
}

void NameShape::mark(std::size_t start, std::size_t end, std::uint8_t rank) {
  for (std::size_t at = start; at < end; ++at) ranks_[at] = std::max(ranks_[at], rank);
}

void NameShape::fold(std::size_t opening) {
  constexpr std::size_t kShortEnough = 8;
  const bool is_go_receiver = opening > 0 && name_[opening - 1] == '.';
  if (closings_[opening] - opening > kShortEnough && !is_go_receiver)
    mark(opening + 1, closings_[opening], kInBrackets);
}

// Of `<alloc::vec::Vec<T> as core::ops::Drop>`, a reader needs `<Vec<T> as Drop>`.
void NameShape::rank_rust_type(std::size_t start, std::size_t end) {
  for (std::size_t at = start, word = start; at < end; ++at) {
    if (closings_[at] != 0) fold(at), at = closings_[at];
    if (name_.substr(at).starts_with("::")) mark(word, ++at + 1, kNoise);
    if (!is_in_word(name_[at])) word = at + 1;
  }
}

void NameShape::rank_parts() {
  // Java has dots, and a signature. Elsewhere a dot starts a suffix, or is in a path.
  const bool has_dots =
      name_.find("::") == name_.npos && name_.find('/') == name_.npos && name_.ends_with(')');
  const std::string_view separator = has_dots ? "." : "::";
  std::vector<std::size_t> starts = {0};  // Each part but the first starts with its separator.
  for (std::size_t at = 0; at < name_.size(); ++at) {
    if (closings_[at] != 0) {
      const bool is_rust_type = name_[at] == '<' && (at == 0 || name_.substr(at).starts_with("<impl "));
      is_rust_type ? rank_rust_type(at + 1, closings_[at]) : fold(at);
      at = closings_[at];
    } else if (at > 0 && name_.substr(at).starts_with(separator)) {
      starts.push_back(at);
      at += separator.size() - 1;
    }
  }
  std::uint8_t rank = 0;
  for (std::size_t end = name_.size(); !starts.empty(); end = starts.back(), starts.pop_back()) {
    mark(starts.back(), end, rank);
    const std::size_t text = std::min(starts.back() + separator.size(), end);
    if ((rank > 0 || !is_nameless(name_.substr(text, end - text))) && rank < kMostQualifiers) ++rank;
  }
}

void NameShape::rank_folders() {
  for (std::size_t start = 0, end = 0; start < name_.size(); start = end + 1) {
    end = std::min(name_.find_first_of(" :([", start), name_.size());
    if (const std::size_t slash = name_.substr(start, end - start).rfind('/'); slash != name_.npos)
      mark(start, start + slash, kFolder);
  }
}

void NameShape::keep_word_at(std::size_t offset) {
  constexpr std::size_t kLongest = 24;
  while (offset > 0 && offset < name_.size() && is_in_word(name_[offset]) && is_in_word(name_[offset - 1]))
    --offset;
  const std::size_t end = std::min(name_.size(), offset + kLongest);
  if (offset < end && (name_[offset] == '*' || name_[offset] == '&')) ranks_[offset] = 0;
  for (; offset < end && is_in_word(name_[offset]); ++offset) ranks_[offset] = 0;
}

std::string NameShape::with_ranks_up_to(std::uint8_t most) const {
  std::string text;
  bool is_in_gap = false;
  for (std::size_t at = 0; at < name_.size(); ++at) {
    if (ranks_[at] == kNoise) continue;
    if (ranks_[at] <= most) text += name_[at];
    if (!std::exchange(is_in_gap, ranks_[at] > most) && is_in_gap) text += kEllipsis;
  }
  return text;
}

std::string NameShape::fitted(std::size_t width) const {
  std::string text;
  for (int most = kMostQualifiers; most >= 0; --most) {
    text = with_ranks_up_to(static_cast<std::uint8_t>(most));
    if (terminal_width(text) <= width) return text;
  }
  std::size_t size = 0;
  for (std::size_t used = 1; size < text.size();) {
    const std::size_t length = character_length(std::string_view(text).substr(size));
    used += terminal_width(std::string_view(text).substr(size, length));
    if (used > width) break;
    size += length;
  }
  text.resize(size);
  return text.ends_with(kEllipsis) ? text : text.append(kEllipsis);
}

std::string NameShape::plain() const {
  std::string text;
  for (std::size_t at = 0; at < name_.size(); ++at) {
    const bool is_arguments = closings_[at] != 0 && at > 0 && name_[at - 1] != '.';
    if (is_arguments) at = closings_[at];
    if (!is_arguments && ranks_[at] != kNoise) text += name_[at];
  }
  while (text.ends_with("::") || text.ends_with(' ')) text.resize(text.size() - (text.back() == ':' ? 2 : 1));
  return text;
}

}  // namespace PERFHIST_NAMESPACE::write
