#include "convert.hpp"

namespace perfhist::capi {

static Filter to_filter(const ph_filter& given) {
  known_bits(given.reserved, 0, "filter->reserved");
  if (given.kind == 0) refuse_value("filter->kind", 0);
  Filter filter{.kind = known_value(given.kind, FilterKind::symbol_part, "filter->kind"),
                .min = given.min,
                .max = given.max};
  if (given.text != nullptr) filter.text = given.text;
  if (filter.kind == FilterKind::label) filter.key = &required(given.key, "filter->key");
  return filter;
}

ViewOptions to_view(const ph_view_opts* given) {
  const ph_view_opts opts = options(given, "view");
  known_bits(opts.reserved, 0, "view->reserved");
  known_bits(opts.flags, PH_VIEW_HIDE_UNRESOLVED | PH_VIEW_EXCLUDE_OTHER | PH_VIEW_RELATIVE, "view->flags");
  ViewOptions view{.frame_key = known_value(opts.frame_key, FrameKey::address, "view->frame_key"),
                   .max_stack = opts.max_stack,
                   .hide_unresolved = (opts.flags & PH_VIEW_HIDE_UNRESOLVED) != 0,
                   .exclude_other = (opts.flags & PH_VIEW_EXCLUDE_OTHER) != 0,
                   .relative = (opts.flags & PH_VIEW_RELATIVE) != 0};
  if (opts.parent != nullptr) view.parent = opts.parent;
  if (opts.ignore_callees != nullptr) view.ignore_callees = opts.ignore_callees;
  const InputArray filters(opts.filters, opts.nr_filters, opts.filter_stride, "filters");
  for (std::size_t index = 0; index < opts.nr_filters; ++index)
    view.filters.push_back(to_filter(filters[index]));
  return view;
}

}  // namespace perfhist::capi
