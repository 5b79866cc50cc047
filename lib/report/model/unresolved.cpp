#include "report/model/unresolved.hpp"

#include <fmt/core.h>

#include "report/base/numbers.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

bool has_warning_about(const Evlist& evlist, std::string_view part) {
  for (std::uint32_t index = 0, end = evlist.info().nr_warnings; index < end; ++index) {
    const std::string_view warning = evlist.warning(index);
    if (warning.starts_with("no symbols from ") && warning.find(part) != warning.npos) return true;
  }
  return false;
}

const char* remedy_for(const Evlist& evlist, std::string_view dso, std::uint32_t mode) {
  const bool is_jit = dso == "[JIT]", is_kernel = mode == PH_MODE_KERNEL;
  const std::string file = fmt::format("{}{}: ", dso.starts_with('[') ? "" : "/", dso);
  if (has_warning_about(evlist, is_jit      ? ".map: "
                                : is_kernel ? "kallsyms"
                                            : std::string_view(file)) ||
      (is_jit && has_warning_about(evlist, ".dump: ")))
    return "the warning about its file has the remedy";
  if (is_jit)
    return "the runtime has not written that code out yet; node buffers its jitdump, so add "
           "--perf-basic-prof";
  if (is_kernel)
    return "record as root or with kernel.kptr_restrict=0, or name the kernel's symbols with --kallsyms";
  if (dso == "[unknown]") return "the profile does not say what was mapped there";
  return "install its debug symbols, fetch them with --debuginfod, or group its addresses with "
         "--guess-functions";
}

}  // namespace

std::optional<std::string> unresolved_warning(const Profile& profile, const Event& event,
                                              const HistsView& view, const Hists& hists) {
  constexpr double kWorthSaying = 5;
  const double percent = percent_of(hists.info().unresolved_period, hists.info().base);
  if (percent < kWorthSaying) return std::nullopt;
  // By name, all of an object's places with no symbol are one entry.
  ph_view_opts by_name = view.settings().view.opts(PH_BY_FUNCTION, 0, view.table());
  by_name.flags |= PH_VIEW_BY_NAME | PH_VIEW_EXACT_NAMES;
  const Hists objects(event.evsel, {.sz = sizeof(ph_hists_opts), .sort = "dso,symbol", .view = &by_name});
  for (std::uint32_t entry = 0; entry < objects.info().nr_entries; ++entry) {
    const ph_hist_key symbol = objects.key(entry, 1);
    if ((symbol.flags & PH_HIST_KEY_UNKNOWN) == 0) continue;
    const char* dso = objects.key(entry, 0).text;
    return fmt::format("{:.0f}% of '{}' has no symbol, most of it in {}; {}", percent, event.info.name, dso,
                       remedy_for(profile.evlist, dso, symbol.mode));
  }
  return std::nullopt;
}

}  // namespace PERFHIST_NAMESPACE::report
