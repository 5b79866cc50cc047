#include "write/model/unresolved.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "write/base/number_text.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

bool has_warning_about(const Evlist& evlist, std::string_view dso, Mode mode) {
  return std::ranges::any_of(evlist.warning_infos(), [&](const WarningInfo& warning) {
    using enum WarningCode;
    const WarningCode code = warning.code;
    if (dso == "[JIT]") return code == missing_jit_file || code == wrong_jit_file;
    if (mode == Mode::kernel && code == no_kernel_symbols) return true;
    return (code == missing_file || code == wrong_file || code == unidentified_file ||
            code == unusable_file || code == limit) &&
           std::string_view(warning.path).substr(warning.path.rfind('/') + 1) == dso;
  });
}

const char* remedy_for(const Evlist& evlist, std::string_view dso, Mode mode) {
  const bool has_flags = evlist.audience() == Audience::command;
  if (has_warning_about(evlist, dso, mode)) return "the warning about its file has the remedy";
  if (dso == "[JIT]")
    return "the runtime has not written that code out yet; node buffers its jitdump, so add "
           "--perf-basic-prof";
  if (mode == Mode::kernel) {
    return has_flags
               ? "sample as root or with kernel.kptr_restrict=0, or name the kernel's symbols with --kallsyms"
               : "sample as root or with kernel.kptr_restrict=0, or set `kallsyms`";
  }
  if (dso == "[unknown]") return "the profile does not say what was mapped there";
  return has_flags ? "install its debug symbols, fetch them with --debuginfod, or group its addresses with "
                     "--guess-functions"
                   : "install its debug symbols, or have the object cache fetch them or guess its functions";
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
