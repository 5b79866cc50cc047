#include "objects/jit/jit_map.hpp"

#include <algorithm>

#include "perfhist/sample.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

constexpr std::size_t kBytesOfNode = 96;

}  // namespace

void JitMap::append(std::string_view text) {
  const std::size_t whole = text.rfind('\n') + 1;
  std::size_t number = nr_lines_;
  std::string_view rest = text;
  if (offset_ == 0 && rest.starts_with(text::kByteOrderMark)) rest.remove_prefix(text::kByteOrderMark.size());
  if (first_bad_line_ > nr_lines_) first_bad_line_ = 0;  // It was only unfinished.
  while (!rest.empty()) {
    ++number;
    if (!take(text::trim(text::take_line(rest))) && first_bad_line_ == 0) first_bad_line_ = number;
  }
  nr_lines_ += static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n'));
  offset_ += whole;
}

bool JitMap::take(std::string_view line) {
  if (text::is_blank_or_comment(line)) return true;
  const auto start = text::to_address(text::take_word(line));
  const auto size = text::to_address(text::take_word(line));
  if (!start || !size || line.empty() || line.size() > kMaxNameLength) return false;
  const std::uint64_t end = *start + std::min(*size, UINT64_MAX - *start);
  if (end == *start) return true;

  auto next = pieces_.lower_bound(*start);
  // Code that was replaced in place leaves no tail.
  if (next != pieces_.end() && next->first == *start && next->second.function_start == *start)
    next = remove(next);
  if (next != pieces_.begin()) {
    Piece& before = std::prev(next)->second;
    if (before.end > end) add(end, before);
    before.end = std::min(before.end, *start);
  }
  for (next = pieces_.lower_bound(*start); next != pieces_.end() && next->first < end; next = remove(next)) {
    if (next->second.end > end) add(end, next->second);
  }
  add(*start, {end, *start, end - *start, std::string(line)});
  return true;
}

void JitMap::add(std::uint64_t start, Piece piece) {
  const auto [added, is_new] = pieces_.emplace(start, std::move(piece));
  if (is_new) bytes_ += kBytesOfNode + added->second.name.size();
}

JitMap::Pieces::iterator JitMap::remove(Pieces::iterator piece) {
  bytes_ -= kBytesOfNode + piece->second.name.size();
  return pieces_.erase(piece);
}

std::optional<Symbol> JitMap::find(std::uint64_t address) const {
  auto piece = pieces_.upper_bound(address);
  if (piece == pieces_.begin()) return std::nullopt;
  --piece;
  if (address >= piece->second.end) return std::nullopt;
  return Symbol{piece->second.name, piece->second.function_start, piece->second.function_size};
}

}  // namespace PERFHIST_NAMESPACE::objects
