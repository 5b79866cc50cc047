#pragma once
#include <algorithm>
#include <charconv>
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

  if (kind == FilterKind::focus || kind == FilterKind::ignore) {
    const bool is_focus = kind == FilterKind::focus;
    Result<NamePattern> pattern =
        NamePattern::compile(*filter.text, is_focus ? "the focus pattern" : "the ignore pattern");
    if (!pattern.ok()) return pattern.status();
    (is_focus ? focus_ : ignore_).push_back(*std::move(pattern));
  } else {
    const std::string_view key = kind == FilterKind::label ? std::string_view(filter.key) : "";
    (kind >= FilterKind::dso ? of_frame_ : of_context_)[{kind, key}].push_back(&filter);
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
  for (const auto& [group, filters] :
       of_context_) {  // The kinds that remove a row from the totals come first.
    if (std::none_of(filters.begin(), filters.end(),
                     [&](const Filter* f) { return fits(*f, tables().contexts[id]); })) {
      return group.first <= FilterKind::time ? Verdict::uncounted : Verdict::hidden;
    }
  }
  return Verdict::shown;
}

PERFHIST_FUNCTION Filters::Verdict Filters::test(LocationId id) {
  const bool passes = std::all_of(of_frame_.begin(), of_frame_.end(), [&](const auto& group) {
    return std::any_of(group.second.begin(), group.second.end(),
                       [&](const Filter* f) { return fits(*f, id); });
  });
  return passes ? Verdict::shown : Verdict::hidden;
}

PERFHIST_FUNCTION bool Filters::lacks_cpus() const {
  for (const ContextId id : tables().contexts.ids()) {
    if (tables().contexts[id].cpu != -1) return false;
  }
  return !tables().contexts.empty();
}

PERFHIST_FUNCTION bool Filters::fits(const Filter& filter, const ContextRecord& context) const {
  const auto in_range = [&](std::int64_t value) { return value >= filter.min && value <= filter.max; };
  switch (filter.kind) {
    case FilterKind::cpu: return in_range(context.cpu);
    case FilterKind::time:
      return in_range(static_cast<std::int64_t>(std::min<std::uint64_t>(context.time, INT64_MAX)));
    case FilterKind::comm: return tables().strings[context.comm] == *filter.text;
    case FilterKind::pid: return in_range(context.pid);
    case FilterKind::tid: return in_range(context.tid);
    default: break;
  }
  const std::span<const LabelId> labels = tables().label_set(context.labels);
  return std::any_of(labels.begin(), labels.end(), [&](LabelId id) {
    const Label label = tables().label(id);
    return label.key == filter.key &&
           (filter.text ? label.text == *filter.text : !label.text && in_range(label.number));
  });
}

PERFHIST_FUNCTION bool Filters::fits(const Filter& filter, LocationId id) {
  if (filter.kind == FilterKind::mode) {
    const auto mode = static_cast<std::int64_t>(tables().locations[id].mode());
    return mode >= filter.min && mode <= filter.max;
  }
  if (filter.kind == FilterKind::dso) {
    const Dso& dso = *tables().dso_at(id).dso;
    return dso.name == *filter.text || dso.path == *filter.text;
  }
  const Source& symbol = state_->resolver.resolve(id);
  const std::string_view name = tables().strings[symbol.function];
  if (filter.kind == FilterKind::symbol_part)
    return !name.empty() && name.find(*filter.text) != std::string_view::npos;
  if (has_stable_names_ && !name.empty() && tables().strings[symbol.stable_function] == *filter.text)
    return true;
  const std::uint64_t address = name.empty() ? tables().locations[id].offset() : symbol.start;
  return (!name.empty() && name == *filter.text) || (address != 0 && is_in_hex(address, *filter.text));
}

PERFHIST_FUNCTION bool Filters::is_in_hex(std::uint64_t value, std::string_view text) {
  if (text.starts_with("0x")) text.remove_prefix(2);
  std::uint64_t parsed = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), parsed, 16);
  return error == std::errc() && end == text.end() && parsed == value;
}

}  // namespace PERFHIST_NAMESPACE::detail
