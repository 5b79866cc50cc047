#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/view/filters.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION Status Filters::add(const Filter& filter) {
  const FilterKind kind = filter.kind;
  const bool is_range = kind == FilterKind::cpu || kind == FilterKind::time || kind == FilterKind::pid ||
                        kind == FilterKind::tid || kind == FilterKind::mode ||
                        (kind == FilterKind::label && !filter.text);
  if (is_range && filter.min > filter.max) return {ErrorCode::invalid, "a filter's min is above its max"};
  if (!is_range && !filter.text) return {ErrorCode::invalid, "a filter of this kind needs a text"};
  PERFHIST_TRY(state_->retention.require(dimension_of(kind), "a filter"));
  if (kind == FilterKind::cpu && lacks_cpus()) {
    return {ErrorCode::not_kept,
            "the samples have no CPU to filter by; record with `perf record --sample-cpu`"};
  }

  if (kind == FilterKind::label && (filter.key.starts_with("span.") || filter.key.starts_with("request.")) &&
      lacks_label(filter.key))
    state_->warnings.add("no sample is in a span, so none has the label '" + filter.key + "'", {});

  if (kind == FilterKind::focus || kind == FilterKind::ignore) {
    const bool is_focus = kind == FilterKind::focus;
    Result<NamePattern> pattern =
        NamePattern::compile(*filter.text, is_focus ? "the focus pattern" : "the ignore pattern");
    if (!pattern.ok()) return pattern.status();
    (is_focus ? focus_ : ignore_).push_back(*std::move(pattern));
  } else {
    const std::string_view key = kind == FilterKind::label ? std::string_view(filter.key) : "";
    Alternatives& wanted = (kind >= FilterKind::dso ? of_frame_ : of_context_)[{kind, key}];
    is_range ? wanted.add(filter.min, filter.max) : wanted.add(*filter.text);
    if (kind == FilterKind::symbol) wanted.add_hex(*filter.text);
  }
  return {};
}

PERFHIST_FUNCTION bool Filters::shows_stack(std::span<const LocationId> stack, Status& failure) {
  const auto is_on_stack = [&](NamePattern& pattern) {
    return std::any_of(stack.begin(), stack.end(), [&](LocationId location) {
      return pattern.matches(tables(), state_->resolver.resolve(location).function, failure);
    });
  };
  return (focus_.empty() || std::any_of(focus_.begin(), focus_.end(), is_on_stack)) &&
         std::none_of(ignore_.begin(), ignore_.end(), is_on_stack);
}

PERFHIST_FUNCTION Filters::Verdict Filters::test(ContextId id) {
  // The kinds that remove a row from the totals come first.
  for (const auto& [group, wanted] : of_context_) {
    if (!fits(group, wanted, tables().contexts[id]))
      return group.first <= FilterKind::time ? Verdict::uncounted : Verdict::hidden;
  }
  return Verdict::shown;
}

PERFHIST_FUNCTION Filters::Verdict Filters::test(LocationId id) {
  const bool passes = std::all_of(of_frame_.begin(), of_frame_.end(), [&](const auto& group) {
    return fits(group.first.first, group.second, id);
  });
  return passes ? Verdict::shown : Verdict::hidden;
}

PERFHIST_FUNCTION bool Filters::lacks_label(std::string_view key) const {
  for (const LabelId id : tables().labels.ids()) {
    if (tables().label(id).key == key) return false;
  }
  return !tables().contexts.empty();
}

PERFHIST_FUNCTION bool Filters::lacks_cpus() const {
  for (const ContextId id : tables().contexts.ids()) {
    if (tables().contexts[id].cpu != -1) return false;
  }
  return !tables().contexts.empty();
}

PERFHIST_FUNCTION bool Filters::fits(const Group& group, const Alternatives& wanted,
                                     const ContextRecord& context) const {
  switch (group.first) {
    case FilterKind::cpu: return wanted.has(context.cpu);
    case FilterKind::time:
      return wanted.has(static_cast<std::int64_t>(std::min<std::uint64_t>(context.time, INT64_MAX)));
    case FilterKind::comm: return wanted.has(tables().strings[context.comm]);
    case FilterKind::pid: return wanted.has(context.pid);
    case FilterKind::tid: return wanted.has(context.tid);
    default: break;
  }
  const std::span<const LabelId> labels = tables().label_set(context.labels);
  return std::any_of(labels.begin(), labels.end(), [&](LabelId id) {
    const Label label = tables().label(id);
    return label.key == group.second && (label.text ? wanted.has(*label.text) : wanted.has(label.number));
  });
}

PERFHIST_FUNCTION bool Filters::fits(FilterKind kind, const Alternatives& wanted, LocationId id) {
  if (kind == FilterKind::mode) return wanted.has(static_cast<std::int64_t>(tables().locations[id].mode()));
  if (kind == FilterKind::dso) {
    const Dso& dso = *tables().dso_at(id).dso;
    return wanted.has(dso.name) || wanted.has(dso.path);
  }
  const Source& symbol = state_->resolver.resolve(id);
  const std::string_view name = tables().strings[symbol.function];
  if (kind == FilterKind::symbol_part) return !name.empty() && wanted.has_part_of(name);
  if (!name.empty() &&
      (wanted.has(name) || (has_stable_names_ && wanted.has(tables().strings[symbol.stable_function]))))
    return true;
  const std::uint64_t address = name.empty() ? tables().locations[id].offset() : symbol.start;
  return address != 0 && wanted.has(static_cast<std::int64_t>(address));
}

}  // namespace PERFHIST_NAMESPACE::detail
