// Keys, frames and callchain nodes as a comparison of profiles sees them.
#pragma once
#include <cstdint>

#include "perfhist/callchain.hpp"
#include "write/base/analysis.hpp"
#include "write/base/number_text.hpp"

namespace PERFHIST_NAMESPACE::write {

/// A key of an entry. In a view by name an unresolved key has no address, so it is marked to be shown as
/// text.
inline HistKey shown_key(const Hists& hists, std::uint32_t entry, std::uint32_t key, bool by_name) {
  HistKey value = hists.key(entry, key);
  if (by_name && value.number == 0) value.unknown = false;
  return value;
}

/// Gives the name "[unknown]" to a frame that has neither a function nor an address.
inline Frame shown_by_name(Frame frame) {
  if (frame.function.empty() && frame.address == 0) frame.function = "[unknown]";
  return frame;
}

/// In a tree of changes: by how many percentage points a node's share has changed.
inline double change_of(const CallchainNode& node) {
  return percent_of(node.total().period, node.base) - percent_of(node.baseline_total, node.baseline_base);
}

}  // namespace PERFHIST_NAMESPACE::write
