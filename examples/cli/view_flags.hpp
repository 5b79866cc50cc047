#pragma once
#include <optional>
#include <string>

#include "command.hpp"
#include "errors.hpp"
#include "filter_flags.hpp"
#include "flag_values.hpp"
#include "handles.hpp"

namespace cli {

/// Which samples and frames count. Every command takes these.
struct ViewFlags {
  FilterFlags filters;
  std::optional<std::string> parent, ignore_callees;
  std::uint32_t max_stack = 0;
  bool hide_unresolved = false;
  bool exclude_other = false;
  bool relative = false;
  bool by_name = false;  ///< These two are for comparisons.
  std::span<const ph_dso_alias> aliases;

  Flags flags() {
    const Flags own = {
        {"--max-stack", "N", "Keep only the N innermost frames of each stack (all)",
         [this](const std::string& value) { max_stack = parse_count(value, 1); }},
        switch_flag("-U,--hide-unresolved", "Leave out samples and frames with no symbol", hide_unresolved),
        text_flag("-p,--parent", "REGEX", "A sample's parent is its innermost frame that matches", parent),
        switch_flag("-x,--exclude-other", "Hide samples that have no parent", exclude_other),
        text_flag("--ignore-callees", "REGEX", "Count what a matching function calls as its own",
                  ignore_callees),
        {"--percentage", "absolute|relative", "Whether shares are of all samples or of those shown",
         [this](const std::string& value) {
           if (value != "absolute" && value != "relative") throw UsageError("give absolute or relative");
           relative = value == "relative";
         }},
    };
    return join({own, filters.flags()});
  }

  /// enum ph_dimension
  std::uint32_t needs() const {
    return filters.needs() | (exclude_other || ignore_callees ? PH_DIM_CALLCHAIN : 0);
  }

  /// Points into these flags.
  ph_view_opts opts(std::uint32_t frame_key, std::uint32_t table = PH_TABLE_SAMPLES) const {
    ph_view_opts view{.sz = sizeof view, .frame_key = frame_key, .max_stack = max_stack, .table = table};
    if (hide_unresolved) view.flags |= PH_VIEW_HIDE_UNRESOLVED;
    if (exclude_other) view.flags |= PH_VIEW_EXCLUDE_OTHER;
    if (parent) view.parent = parent->c_str();
    if (relative) view.flags |= PH_VIEW_RELATIVE;
    if (ignore_callees) view.ignore_callees = ignore_callees->c_str();
    view.filters = filters.filters().data();
    view.nr_filters = filters.filters().size();
    if (by_name) view.flags |= PH_VIEW_BY_NAME;
    view.aliases = aliases.data();
    view.nr_aliases = aliases.size();
    return view;
  }
};

}  // namespace cli
