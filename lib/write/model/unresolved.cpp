#include "write/model/unresolved.hpp"

#include <fmt/core.h>

#include "write/base/number_text.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

bool has_warning_about(const Evlist& evlist, std::string_view part) {
  for (const std::string_view warning : evlist.warnings()) {
    if (warning.starts_with("no symbols from ") && warning.find(part) != warning.npos) return true;
  }
  return false;
}

const char* remedy_for(const Evlist& evlist, std::string_view dso, Mode mode) {
  const bool is_jit = dso == "[JIT]", is_kernel = mode == Mode::kernel;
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

std::optional<std::string> unresolved_warning(const ShownProfile& profile, Evsel* event,
                                              const HistsView& view, const Hists& hists) {
  constexpr double kWorthSaying = 5;
  const double percent = percent_of(hists.totals().unresolved.period, hists.totals().base);
  if (percent < kWorthSaying) return std::nullopt;
  // By name, all of an object's places with no symbol are one entry.
  ViewOptions by_name = view_by(view.settings().view, FrameKey::function, false, view.table());
  by_name.by_name = by_name.exact_names = true;
  const Hists objects = must(create_hists(*event, {.sort = "dso,symbol", .view = by_name}));
  for (std::uint32_t entry = 0; entry < objects.size(); ++entry) {
    const HistKey symbol = objects.key(entry, 1);
    if (!symbol.unknown) continue;
    const std::string_view dso = objects.key(entry, 0).text;
    return fmt::format("{:.0f}% of '{}' has no symbol, most of it in {}; {}", percent, event->name(), dso,
                       remedy_for(*profile.evlist, dso, symbol.mode));
  }
  return std::nullopt;
}

}  // namespace PERFHIST_NAMESPACE::write
