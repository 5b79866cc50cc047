#include "convert.hpp"

namespace PERFHIST_NAMESPACE::capi {

static Filter to_filter(const ph_filter& given) {
  known_bits(given.reserved, 0, "filter->reserved");
  if (given.kind == 0) refuse_value("filter->kind", 0);
  Filter filter{.kind = known_value(given.kind, FilterKind::window, "filter->kind"),
                .min = given.min,
                .max = given.max};
  if (given.text != nullptr) filter.text = given.text;
  if (filter.kind == FilterKind::label) filter.key = &required(given.key, "filter->key");
  return filter;
}

ViewOptions to_view(const ph_view_opts* given) {
  const ph_view_opts opts = options(given, "view");
  known_bits(opts.flags,
             PH_VIEW_HIDE_UNRESOLVED | PH_VIEW_EXCLUDE_OTHER | PH_VIEW_RELATIVE | PH_VIEW_BY_NAME |
                 PH_VIEW_INLINES | PH_VIEW_NO_INLINES | PH_VIEW_EXACT_NAMES | PH_VIEW_WAITS_IN_CALLERS |
                 PH_VIEW_SHOW_ALLOCATORS,
             "view->flags");
  ViewOptions view{.frame_key = known_value(opts.frame_key, FrameKey::srcline, "view->frame_key"),
                   .max_stack = opts.max_stack,
                   .hide_unresolved = (opts.flags & PH_VIEW_HIDE_UNRESOLVED) != 0,
                   .exclude_other = (opts.flags & PH_VIEW_EXCLUDE_OTHER) != 0,
                   .relative = (opts.flags & PH_VIEW_RELATIVE) != 0,
                   .table = known_value(opts.table, Table::blocks, "view->table"),
                   .by_name = (opts.flags & PH_VIEW_BY_NAME) != 0,
                   .exact_names = (opts.flags & PH_VIEW_EXACT_NAMES) != 0,
                   .waits_in_callers = (opts.flags & PH_VIEW_WAITS_IN_CALLERS) != 0,
                   .hide = optional_text(opts.hide),
                   .shows_allocators = (opts.flags & PH_VIEW_SHOW_ALLOCATORS) != 0};
  if ((opts.flags & PH_VIEW_INLINES) != 0) view.inlines = Inlines::expanded;
  if ((opts.flags & PH_VIEW_NO_INLINES) != 0 &&
      std::exchange(view.inlines, Inlines::hidden) == Inlines::expanded) {
    refuse(ErrorCode::invalid, "view->flags asks both for inlines and for none");
  }
  if (opts.parent != nullptr) view.parent = opts.parent;
  if (opts.ignore_callees != nullptr) view.ignore_callees = opts.ignore_callees;
  const InputArray filters(opts.filters, opts.nr_filters, opts.filter_stride, "filters");
  for (std::size_t index = 0; index < opts.nr_filters; ++index)
    view.filters.push_back(to_filter(filters[index]));
  const InputArray aliases(opts.aliases, opts.nr_aliases, opts.alias_stride, "aliases");
  for (std::size_t index = 0; index < opts.nr_aliases; ++index) {
    const ph_dso_alias alias = aliases[index];
    view.aliases.push_back({.to = &required(alias.to, "alias->to")});
    if (alias.from != nullptr) view.aliases.back().from = alias.from;
  }
  return view;
}

}  // namespace PERFHIST_NAMESPACE::capi
