#pragma once
#include <cstdint>
#include <string>

#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE {

/// Which way callchains run.
enum class ChainOrder : std::uint8_t {
  caller,  ///< From caller to callee.
  callee,
};

struct HistsOptions {
  /// The keys to group by, with commas between. With none there is one entry.
  std::string sort = "comm,dso,symbol";
  /// What orders entries first: any of the keys, and overhead_children, overhead, overhead_sys, overhead_us,
  /// overhead_guest_sys, overhead_guest_us, sample, period and, if distributions are kept, max, p50 and p99.
  /// Then come children, self and the keys. Figures descend by magnitude.
  std::string order = {};
  ViewOptions view = {};
  bool children = false;    ///< A sample also counts, once, for the entry of each frame of its stack.
  bool callchains = false;  ///< Keep what `create_callchain` needs.
  ChainOrder chain_order = ChainOrder::caller;
  /// A level for each key, or each `{a,b}` group of them. A parent's self is the sum of its children's; its
  /// children figure counts once each sample that any of theirs does. Only leaves have callchains.
  bool hierarchy = false;
  bool times = false;          ///< Entry ops see what the time log has of each row.
  bool frame_numbers = false;  ///< Entry ops see each frame once, and from then on only its number.
};

}  // namespace PERFHIST_NAMESPACE
