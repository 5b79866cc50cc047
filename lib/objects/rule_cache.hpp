#pragma once
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "perfhist/detail/base/id_index.hpp"
#include "perfhist/detail/store/unwind_rule.hpp"
#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// The unwind rules that an object has worked out, by offset. Few of them differ, so equal ones are kept
/// once. A rule never moves.
class RuleCache {
 public:
  /// Null if there is no rule. `make()` gives an optional rule.
  template <typename Make>
  const detail::UnwindRule* find(std::uint64_t offset, const Make& make) {
    const std::uint32_t place = by_offset_.intern(
        offset, [&](std::uint32_t known) { return places_[known].first == offset; },
        [&] {
          const std::optional<detail::UnwindRule> made = make();
          places_.emplace_back(offset, made ? intern(*made) : nullptr);
          return static_cast<std::uint32_t>(places_.size() - 1);
        });
    return places_[place].second;
  }

 private:
  const detail::UnwindRule* intern(const detail::UnwindRule& rule) {
    static_assert(std::has_unique_object_representations_v<detail::UnwindRule>);
    const std::size_t hash = std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(&rule), sizeof rule.frame * (1 + std::size_t{rule.nr_saved})});
    return &rules_[by_content_.intern(
        hash, [&](std::uint32_t known) { return rules_[known] == rule; },
        [&] {
          rules_.push_back(rule);
          return static_cast<std::uint32_t>(rules_.size() - 1);
        })];
  }

  std::vector<std::pair<std::uint64_t, const detail::UnwindRule*>> places_;
  std::deque<detail::UnwindRule> rules_;
  detail::IdIndex<> by_offset_, by_content_;
};

}  // namespace PERFHIST_NAMESPACE::objects
