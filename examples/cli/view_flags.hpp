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
  std::optional<std::vector<ph_filter>> zoomed;  ///< In the browser, these stand in place of `filters`.
  std::optional<std::string> parent, ignore_callees;
  std::uint32_t max_stack = 0;
  bool hide_unresolved = false;
  bool exclude_other = false;
  bool relative = false;
  std::optional<bool> inlines;  ///< If not given: as perf does, only in stacks that were unwound.
  bool by_name = false;         ///< These two are for comparisons.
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
        switch_flag("--inline", "Show inlined functions in callchains (the default for DWARF stacks)",
                    inlines),
        switch_flag("--no-inline", "Count inlined functions as those they are in", inlines, false),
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
    return filters.needs() | (exclude_other || ignore_callees || inlines == false ? PH_DIM_CALLCHAIN : 0);
  }

  /// Points into these flags. `recorded` is enum ph_evsel_flags.
  ph_view_opts opts(std::uint32_t frame_key, std::uint32_t recorded = 0,
                    std::uint32_t table = PH_TABLE_SAMPLES) const {
    ph_view_opts view{.sz = sizeof view, .frame_key = frame_key, .max_stack = max_stack, .table = table};
    if (hide_unresolved) view.flags |= PH_VIEW_HIDE_UNRESOLVED;
    if (inlines.value_or((recorded & PH_EVSEL_UNWOUND) != 0)) view.flags |= PH_VIEW_INLINES;
    if (inlines == false) view.flags |= PH_VIEW_NO_INLINES;
    if (exclude_other) view.flags |= PH_VIEW_EXCLUDE_OTHER;
    if (parent) view.parent = parent->c_str();
    if (relative) view.flags |= PH_VIEW_RELATIVE;
    if (ignore_callees) view.ignore_callees = ignore_callees->c_str();
    const std::span<const ph_filter> all = zoomed ? *zoomed : filters.filters();
    view.filters = all.data();
    view.nr_filters = all.size();
    if (by_name) view.flags |= PH_VIEW_BY_NAME;
    view.aliases = aliases.data();
    view.nr_aliases = aliases.size();
    return view;
  }
};

}  // namespace cli
