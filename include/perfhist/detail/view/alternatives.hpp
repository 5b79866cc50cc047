#pragma once
#include <algorithm>
#include <charconv>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "perfhist/detail/base/id_index.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// What the filters of one kind accept. A test takes no longer for a list of thousands than for one item.
class Alternatives {
 public:
  /// The text must outlive this.
  void add(std::string_view text) {
    by_text_.intern(
        hash_text(text), [&](std::uint32_t id) { return texts_[id] == text; },
        [&] {
          texts_.push_back(text);
          return static_cast<std::uint32_t>(texts_.size() - 1);
        });
  }

  /// Both ends are inclusive.
  void add(std::int64_t min, std::int64_t max) {
    auto next = ranges_.lower_bound(min);
    for (; next != ranges_.end() && next->second <= max; next = ranges_.erase(next)) {
      min = std::min(min, next->second);
      max = std::max(max, next->first);
    }
    ranges_.emplace_hint(next, max, min);
  }

  /// Adds the number that a text gives in hex, if it does.
  void add_hex(std::string_view text) {
    if (text.starts_with("0x")) text.remove_prefix(2);
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number, 16);
    if (error == std::errc() && end == text.end())
      add(static_cast<std::int64_t>(number), static_cast<std::int64_t>(number));
  }

  bool has(std::string_view text) const {
    return by_text_.find(hash_text(text), [&](std::uint32_t id) { return texts_[id] == text; }) != kNoId;
  }
  bool has(std::int64_t number) const {
    const auto range = ranges_.lower_bound(number);
    return range != ranges_.end() && range->second <= number;
  }
  /// Only this one tries each text in turn.
  bool has_part_of(std::string_view whole) const {
    return std::any_of(texts_.begin(), texts_.end(),
                       [&](std::string_view part) { return whole.find(part) != whole.npos; });
  }

 private:
  std::vector<std::string_view> texts_;
  IdIndex<> by_text_;
  std::map<std::int64_t, std::int64_t> ranges_;  // From the end of each to its start. None overlap.
};

}  // namespace PERFHIST_NAMESPACE::detail
