#include "convert.hpp"

namespace perfhist::capi {

ViewOptions to_view(const ph_view_opts* given) {
  const ph_view_opts opts = options(given, "view");
  known_bits(opts.reserved, 0, "view->reserved");
  known_bits(opts.flags, PH_VIEW_HIDE_UNRESOLVED | PH_VIEW_EXCLUDE_OTHER, "view->flags");
  ViewOptions view{.frame_key = known_value(opts.frame_key, FrameKey::address, "view->frame_key"),
                   .max_stack = opts.max_stack,
                   .hide_unresolved = (opts.flags & PH_VIEW_HIDE_UNRESOLVED) != 0,
                   .exclude_other = (opts.flags & PH_VIEW_EXCLUDE_OTHER) != 0};
  if (opts.parent != nullptr) view.parent = opts.parent;
  return view;
}

}  // namespace perfhist::capi
