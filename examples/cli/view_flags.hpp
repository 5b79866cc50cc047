#pragma once
#include <optional>
#include <string>

#include "command.hpp"
#include "flag_values.hpp"
#include "handles.hpp"

namespace cli {

/// Which samples and frames count. Every command takes these.
struct ViewFlags {
  std::optional<std::string> parent;
  std::uint32_t max_stack = 0;
  bool hide_unresolved = false;
  bool exclude_other = false;

  Flags flags() {
    return {
        {"--max-stack", "N", "Keep only the N innermost frames of each stack (all)",
         [this](const std::string& value) { max_stack = parse_count(value, 1); }},
        switch_flag("-U,--hide-unresolved", "Leave out samples and frames with no symbol", hide_unresolved),
        text_flag("-p,--parent", "REGEX", "A sample's parent is its innermost frame that matches", parent),
        switch_flag("-x,--exclude-other", "Hide samples that have no parent", exclude_other),
    };
  }

  /// enum ph_dimension
  std::uint32_t needs() const { return exclude_other ? PH_DIM_CALLCHAIN : 0; }

  /// Points into these flags.
  ph_view_opts opts(std::uint32_t frame_key) const {
    ph_view_opts view{.sz = sizeof view, .frame_key = frame_key, .max_stack = max_stack};
    if (hide_unresolved) view.flags |= PH_VIEW_HIDE_UNRESOLVED;
    if (exclude_other) view.flags |= PH_VIEW_EXCLUDE_OTHER;
    if (parent) view.parent = parent->c_str();
    return view;
  }
};

}  // namespace cli
