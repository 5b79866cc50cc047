#include "analysis/verdict/line_gains.hpp"

#include "analysis/base/numbers.hpp"
#include "analysis/lines/alignment.hpp"
#include "perfhist/annotation.hpp"

namespace PERFHIST_NAMESPACE::analysis {

void LineGains::add_side(Side& sum, const Side& part) {
  if (part.periods.empty()) return;
  sum.has_namesakes |= part.has_namesakes ||
                       (!sum.periods.empty() && (sum.file != part.file || sum.entry_line != part.entry_line));
  sum.nr_parts = sum.periods.empty() ? part.nr_parts : sum.nr_parts + part.nr_parts;
  sum.file = part.file;
  sum.entry_line = part.entry_line;
  for (const auto& [line, period] : part.periods) sum.periods[line] += period;
}

void LineGains::add(Evsel& event, const Hists& functions, std::size_t side, const ViewOptions& view) {
  // Colder functions are too small to matter, and would have their debug information loaded.
  constexpr double kMinPercent = 0.2;
  std::uint32_t nr_hot = 0;
  while (nr_hot < functions.size() &&
         percent_of(functions.entry(nr_hot).self.period, functions.totals().base) >= kMinPercent)
    ++nr_hot;
  AnnotationOptions options{.view = view, .source = false, .assembly = false};
  if (nr_hot != 0) options.max_functions = nr_hot;
  const Result<Annotation> annotation = create_annotation(event, options);
  if (annotation.status().code() == ErrorCode::unsupported) return;  // As in a minimal build.
  must(annotation.status());
  for (const AnnotatedFunction& function : annotation->functions) {
    Side part{function.lines[0].file, function.entry_line, false, {}};
    for (const AnnotatedLine& line : function.lines) {
      if (line.line != 0 && part.file == line.file && function.self.period != 0)
        part.periods[line.line] =
            static_cast<double>(line.self.period) / static_cast<double>(function.self.period);
    }
    if (!part.periods.empty())
      add_side(functions_[{function.name, function.dso, std::string(event.name())}][side], part);
  }
}

void LineGains::explain(std::span<const LineGains> runs, Verdict& verdict, const RunTable& table) {
  for (Finding& finding : verdict.findings) {
    if (finding.change != Finding::Change::kRegression || !finding.name.file.empty()) continue;
    std::array<Side, 2> sides;
    for (const std::size_t side : {kBase, kNew}) {
      for (const std::string& event : table.event_names[side]) {
        for (const LineGains& run : runs) {
          const auto found = run.functions_.find({finding.name.function, finding.name.dso, event});
          if (found != run.functions_.end()) add_side(sides[side], found->second[side]);
        }
      }
    }
    if (sides[kBase].has_namesakes || sides[kNew].has_namesakes) continue;
    const std::int64_t shift = line_shift(sides[kBase].entry_line, sides[kNew].entry_line);
    std::map<std::int64_t, double> gains;
    double losses = sides[kBase].periods.empty() ? finding.test.base_mean : 0;
    for (const auto& [line, period] : sides[kBase].periods)
      gains[line + shift] -= period / sides[kBase].nr_parts * finding.test.base_mean;
    for (const auto& [line, period] : sides[kNew].periods)
      gains[line] += period / sides[kNew].nr_parts * finding.test.new_mean;
    std::pair<std::int64_t, double> best{0, 0};
    for (const auto& [line, gain] : gains) {
      losses -= std::min(gain, 0.0);
      if (gain > best.second) best = {line, gain};
    }
    // Wrongly paired lines show as a gain here and a loss there, so the gain must far exceed all losses.
    constexpr double kMinGainOverLosses = 4;
    if (best.second > kMinGainOverLosses * losses)
      finding.line = {sides[kNew].file, static_cast<std::uint32_t>(best.first), best.second};
  }
}

}  // namespace PERFHIST_NAMESPACE::analysis
