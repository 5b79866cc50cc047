#pragma once
#include <cstdint>
#include <deque>
#include <optional>
#include <utility>

#include "perfhist/detail/base/id_index.hpp"
#include "perfhist/detail/store/unwind_rule.hpp"
#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// The unwind rules that an object has worked out, by offset. A rule never moves.
class RuleCache {
 public:
  /// Null if there is no rule. `make()` gives an optional rule, and may let other threads use the cache.
  template <typename Make>
  const detail::UnwindRule* find(std::uint64_t offset, const Make& make) {
    const auto is_it = [&](std::uint32_t known) { return rules_[known].first == offset; };
    std::uint32_t id = index_.find(offset, is_it);
    if (id == kNone) {
      std::optional<detail::UnwindRule> made = make();
      id = index_.intern(offset, is_it, [&] {  // Another thread may have been quicker.
        rules_.emplace_back(offset, std::move(made));
        return static_cast<std::uint32_t>(rules_.size() - 1);
      });
    }
    const std::optional<detail::UnwindRule>& rule = rules_[id].second;
    return rule ? &*rule : nullptr;
  }

 private:
  std::deque<std::pair<std::uint64_t, std::optional<detail::UnwindRule>>> rules_;
  detail::IdIndex<> index_;
};

}  // namespace PERFHIST_NAMESPACE::objects
