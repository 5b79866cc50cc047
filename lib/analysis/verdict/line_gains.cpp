#include "analysis/verdict/line_gains.hpp"

#include "analysis/base/numbers.hpp"
#include "perfhist/annotation.hpp"

namespace PERFHIST_NAMESPACE::analysis {

void LineGains::add_side(Side& sum, const Side& part) {
  if (part.periods.empty()) return;
  sum.has_namesakes |= part.has_namesakes ||
                       (!sum.periods.empty() && (sum.file != part.file || sum.entry_line != part.entry_line));
  sum.file = part.file;
  sum.entry_line = part.entry_line;
  for (const auto& [line, period] : part.periods) sum.periods[line] += period;
}

void LineGains::add(Evsel* event, std::size_t side, const ViewOptions& view) {
  // Colder functions are too small to matter, and would have their debug information loaded.
  constexpr double kLeastPercent = 0.2;
  const Hists hists = must(create_hists(*event, {.sort = "dso,symbol", .view = view}));
  std::uint32_t nr_hot = 0;
  while (nr_hot < hists.size() &&
         percent_of(hists.entry(nr_hot).self.period, hists.totals().base) >= kLeastPercent)
    ++nr_hot;
  const auto annotation = Annotation::if_supported(
      event.evsel, {.max_functions = nr_hot, .flags = PH_ANNOTATION_NO_SOURCE | PH_ANNOTATION_NO_ASSEMBLY},
      view);
  if (!annotation) return;
  for (const AnnotatedFunction& function : annotation->functions) {
    Side part{function.lines[0].file, function.info.entry_line, false, {}};
    for (const AnnotatedLine& line : function.lines) {
      if (line.line != 0 && part.file == line.file)
        part.periods[line.line] = static_cast<double>(line.period);
    }
    if (!part.periods.empty())
      add_side(functions_[{function.info.name, function.info.dso, event->name()}][side], part);
  }
}

void LineGains::merge(const LineGains& other) {
  for (const auto& [key, sides] : other.functions_) {
    for (const std::size_t side : {kBase, kNew}) add_side(functions_[key][side], sides[side]);
  }
}

void LineGains::explain(Verdict& verdict, const RunTable& table) const {
  for (Finding& finding : verdict.findings) {
    if (finding.change != Finding::Change::kRegression || !finding.name.file.empty()) continue;
    std::array<Side, 2> sides;
    for (const std::size_t side : {kBase, kNew}) {
      for (const std::string& event : table.event_names[side]) {
        const auto found = functions_.find({finding.name.function, finding.name.dso, event});
        if (found != functions_.end()) add_side(sides[side], found->second[side]);
      }
    }
    if (sides[kBase].has_namesakes || sides[kNew].has_namesakes) continue;
    // Lines pair by their place in the function, or if its start is unknown by their numbers.
    const bool has_entries = sides[kBase].entry_line != 0 && sides[kNew].entry_line != 0;
    const std::int64_t shift =
        has_entries ? std::int64_t{sides[kNew].entry_line} - sides[kBase].entry_line : 0;
    std::map<std::int64_t, double> gains;
    double unplaced = sides[kBase].periods.empty() ? finding.test.base_mean : 0;
    for (const auto& [line, period] : sides[kBase].periods)
      gains[line + shift] -= period / static_cast<double>(verdict.nr_base_runs);
    for (const auto& [line, period] : sides[kNew].periods)
      gains[line] += period / static_cast<double>(verdict.nr_new_runs) / verdict.pace;
    std::pair<std::int64_t, double> best{0, 0};
    for (const auto& [line, gain] : gains) {
      unplaced -= std::min(gain, 0.0);
      if (gain > best.second) best = {line, gain};
    }
    // Wrongly paired lines show as a gain here and a loss there.
    if (best.second > 4 * unplaced)
      finding.line = {sides[kNew].file, static_cast<std::uint32_t>(best.first), best.second};
  }
}

}  // namespace PERFHIST_NAMESPACE::analysis
