#pragma once
#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/detail/view/alternatives.hpp"
#include "perfhist/detail/view/name_pattern.hpp"
#include "perfhist/filter.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Tests rows and frames against a view's filters, each distinct context and location once.
class Filters {
 public:
  enum class Verdict : std::uint8_t { untried, shown, hidden, uncounted };

  /// With `has_stable_names`, a symbol is also found by the name that the view shows.
  Filters(EvlistState& state, bool has_stable_names) : state_(&state), has_stable_names_(has_stable_names) {}

  /// The filter must outlive this.
  Status add(const Filter& filter);

  Verdict judge(ContextId id) {
    if (of_context_.empty()) return Verdict::shown;
    Verdict& verdict = by_context_.extended_to(id, Verdict::untried);
    return verdict != Verdict::untried ? verdict : verdict = test(id);
  }

  bool tests_stacks() const { return !focus_.empty() || !ignore_.empty(); }

  /// A pattern that cannot tell sets `failure`.
  bool shows_stack(std::span<const LocationId> stack, Status& failure);

  bool shows_frame(LocationId id) {
    if (of_frame_.empty()) return true;
    Verdict& verdict = by_location_.extended_to(id, Verdict::untried);
    if (verdict == Verdict::untried) verdict = test(id);
    return verdict == Verdict::shown;
  }

 private:
  using Group = std::pair<FilterKind, std::string_view>;  // With the key of a label.

  const Tables& tables() const { return state_->store.tables(); }

  Verdict test(ContextId id);
  Verdict test(LocationId id);
  bool lacks_cpus() const;
  bool lacks_label(std::string_view key) const;
  bool fits(const Group& group, const Alternatives& wanted, const ContextRecord& context) const;
  bool fits(FilterKind kind, const Alternatives& wanted, LocationId id);

  EvlistState* state_;
  bool has_stable_names_;
  std::map<Group, Alternatives> of_context_, of_frame_;
  std::vector<NamePattern> focus_, ignore_;
  PagedVector<Verdict, ContextId> by_context_;
  PagedVector<Verdict, LocationId> by_location_;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/view/filters.ipp"
#endif
