#pragma once
#include <optional>
#include <string>

#include "report/base/handles.hpp"
#include "report/model/filter_settings.hpp"

namespace PERFHIST_NAMESPACE::report {

/// Which samples and frames count. Every command takes these.
struct ViewSettings {
  FilterSettings filters;
  std::optional<std::vector<ph_filter>> zoomed;  ///< The browser's filters, which replace `filters` if set.
  std::optional<std::string> parent, ignore_callees;
  std::uint32_t max_stack = 0;
  bool hide_unresolved = false;
  bool exclude_other = false;
  bool relative = false;
  std::optional<bool> inlines;  ///< By default on only for unwound stacks, as in perf.
  bool by_name = false;
  bool exact_names = false;
  bool waits_in_callers = false;
  std::vector<ph_dso_alias> aliases;  ///< Their texts must outlive these settings.

  /// enum ph_dimension
  std::uint32_t needs() const {
    return filters.needs() | (exclude_other || ignore_callees || inlines == false ? PH_DIM_CALLCHAIN : 0);
  }

  /// The result points into these settings. `recorded` is enum ph_evsel_flags.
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
    if (exact_names) view.flags |= PH_VIEW_EXACT_NAMES;
    if (waits_in_callers) view.flags |= PH_VIEW_WAITS_IN_CALLERS;
    view.aliases = aliases.data();
    view.nr_aliases = aliases.size();
    return view;
  }
};

}  // namespace PERFHIST_NAMESPACE::report
