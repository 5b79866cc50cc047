// Keys, frames and callchain nodes as a comparison of profiles sees them.
#pragma once
#include <cstdint>

#include "report/base/handles.hpp"
#include "report/base/numbers.hpp"

namespace PERFHIST_NAMESPACE::report {

/// A key of an entry. In a view by name an unresolved key has no address, so it is marked to be shown as
/// text.
inline ph_hist_key shown_key(const Hists& hists, std::uint32_t entry, std::uint32_t key, bool by_name) {
  ph_hist_key value = hists.key(entry, key);
  if (by_name && value.number == 0) value.flags &= ~std::uint32_t{PH_HIST_KEY_UNKNOWN};
  return value;
}

/// Gives the name "[unknown]" to a frame that has neither a function nor an address.
inline ph_frame shown_by_name(ph_frame frame) {
  if (*frame.function == '\0' && frame.address == 0) frame.function = "[unknown]";
  return frame;
}

/// In a tree of changes: by how many percentage points a node's share has changed.
inline double change_of(const ph_callchain_node& node) {
  return percent_of(node.hit + node.children_hit, node.base) -
         percent_of(node.baseline_total, node.baseline_base);
}

}  // namespace PERFHIST_NAMESPACE::report
