// Views that are derived from the one that a host asks for.
#pragma once
#include <utility>
#include <vector>

#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// `view`, with frames compared by `frame_key`. As in perf, unwound stacks show their inlined frames unless
/// the view hides them.
inline ViewOptions view_by(ViewOptions view, FrameKey frame_key, bool is_unwound = false,
                           Table table = Table::samples) {
  view.frame_key = frame_key;
  view.table = table;
  if (is_unwound && view.inlines == Inlines::as_given) view.inlines = Inlines::expanded;
  return view;
}

/// Whether the filter is of functions or objects, and not of whole samples.
inline bool tests_frames(const Filter& filter) {
  return filter.kind >= FilterKind::dso && filter.kind <= FilterKind::mode;
}

/// `view`, with its filters of the same kind as `only` replaced by `only`.
inline ViewOptions narrowed(ViewOptions view, Filter only) {
  std::erase_if(view.filters, [&](const Filter& filter) { return filter.kind == only.kind; });
  view.filters.push_back(std::move(only));
  return view;
}

}  // namespace PERFHIST_NAMESPACE::analysis
