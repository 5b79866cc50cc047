#include "objects/jit/jit_map.hpp"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "perfhist/sample.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::objects {

void JitMap::append(std::string_view text, bool before_samples) {
  constexpr std::size_t kBytesOfNode = 104;
  const std::size_t whole = text.rfind('\n') + 1;
  std::string_view rest = text;
  if (offset_ == 0 && rest.starts_with(text::kByteOrderMark)) rest.remove_prefix(text::kByteOrderMark.size());
  if (first_bad_line_ > nr_lines_) first_bad_line_ = 0;  // It was only unfinished.
  unfinished_.reset();
  for (std::size_t number = nr_lines_ + 1; !rest.empty(); ++number) {
    const bool is_whole = rest.size() > text.size() - whole;
    std::optional<Function> function;
    if (!parse(text::trim(text::take_line(rest)), function) && first_bad_line_ == 0) first_bad_line_ = number;
    if (!function) continue;
    if (!is_whole) {
      unfinished_ = std::move(function);
      continue;
    }
    widths_ |= std::uint64_t{1} << (function->width - 1);
    const auto [added, is_new] =
        functions_.insert_or_assign(*std::move(function), before_samples ? number : kAmidSamples);
    if (is_new) bytes_ += kBytesOfNode + added->first.name.size();
  }
  nr_lines_ += static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n'));
  offset_ += whole;
}

void JitMap::rewind() { offset_ = nr_lines_ = first_bad_line_ = 0; }

bool JitMap::parse(std::string_view line, std::optional<Function>& function) {
  if (text::is_blank_or_comment(line)) return true;
  const auto start = text::to_address(text::take_word(line));
  const auto size = text::to_address(text::take_word(line));
  if (!start || !size || line.empty() || line.size() > kMaxNameLength) return false;
  if (const std::uint64_t kept = std::min(*size, UINT64_MAX - *start); kept != 0)
    function = {static_cast<unsigned>(std::bit_width(kept)), *start, kept, std::string(line)};
  return true;
}

std::optional<JitMap::Found> JitMap::find(std::uint64_t address, std::string& buffer) const {
  // More functions of one width than this can start near an address only if they overlap.
  constexpr std::size_t kMostNear = 1024, kMostNames = 3, kLongestName = 4096;
  std::vector<const Function*> covering;
  std::pair<std::uint64_t, const Function*> latest_before_samples;
  bool has_more = false;
  for (std::uint64_t left = widths_; left != 0; left &= left - 1) {
    const auto width = static_cast<unsigned>(std::countr_zero(left)) + 1;
    const std::uint64_t reach = UINT64_MAX >> (64 - width);
    std::size_t nr_near = 0;
    for (auto next = functions_.lower_bound({width, address - std::min(address, reach)});
         next != functions_.end() && next->first.width == width && next->first.start <= address; ++next) {
      if (++nr_near > kMostNear) {
        has_more = true;
        break;
      }
      const auto& [function, line] = *next;
      if (address - function.start >= function.size) continue;
      if (line == kAmidSamples) covering.push_back(&function);
      if (line != kAmidSamples && line > latest_before_samples.first)
        latest_before_samples = {line, &function};
    }
  }
  if (latest_before_samples.second != nullptr) covering.push_back(latest_before_samples.second);
  if (unfinished_ && address - unfinished_->start < unfinished_->size) covering.push_back(&*unfinished_);
  if (covering.empty()) return std::nullopt;

  std::uint64_t start = 0, end = UINT64_MAX;
  std::vector<std::string_view> names;
  for (const Function* function : covering) {
    start = std::max(start, function->start);
    end = std::min(end, function->start + function->size);
    names.emplace_back(function->name);
  }
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  const bool is_ambiguous = has_more || names.size() > 1;
  buffer = is_ambiguous ? "[ambiguous] " : names[0];
  for (std::size_t index = 0; is_ambiguous && index < std::min(names.size(), kMostNames); ++index)
    buffer.append(index > 0 ? " or " : "").append(names[index].substr(0, kLongestName));
  if (has_more || names.size() > kMostNames) buffer += " or others";
  return Found{{buffer, start, end - start}, is_ambiguous};
}

}  // namespace PERFHIST_NAMESPACE::objects
