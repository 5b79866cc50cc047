// Each line's cost in two builds.
#include <fmt/core.h>

#include <list>
#include <map>

#include "analysis/lines/alignment.hpp"
#include "perfhist/hists.hpp"
#include "write/annotate/annotate.hpp"
#include "write/annotate/function_choice.hpp"
#include "write/base/number_text.hpp"
#include "write/base/printable.hpp"
#include "write/text/annotation_text.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

/// The names whose self changed most.
std::vector<std::string> most_changed(const EventSet& events, const ViewOptions& view, std::uint32_t most) {
  std::map<std::string, double> changes;
  const CommonUnit common(events);
  for (std::size_t side = 0; side < events.size(); ++side) {
    const Hists hists = must(create_hists(*events[side], {.sort = "symbol", .view = view}));
    for (std::uint32_t entry = 0; entry < hists.size(); ++entry) {
      const HistKey key = hists.key(entry, 0);
      const double period = static_cast<double>(hists.entry(entry).self.period * common.factors[side]) /
                            static_cast<double>(hists.totals().scale);
      if (!key.unknown) changes[std::string(key.text)] += side == 0 ? -period : period;
    }
  }
  std::vector<std::string> names;
  names.reserve(changes.size());
  for (const auto& [name, change] : changes) names.push_back(name);
  std::ranges::sort(names, {}, [&](const std::string& name) {
    return std::pair(-std::abs(changes[name]), std::string_view(name));
  });
  names.resize(std::min<std::size_t>(names.size(), most));
  return names;
}

/// The lines of all functions of one name. `sources` says where their files are.
Annotation lines_of_name(Evsel& event, const std::string& name, const ViewOptions& view,
                         const AnnotationOptions& options, const AnnotationOptions& sources) {
  return must(create_annotation(event, {.view = view,
                                        .function = name,
                                        .max_functions = UINT32_MAX,
                                        .source = options.source,
                                        .assembly = false,
                                        .quiet = options.quiet,
                                        .prefix_maps = sources.prefix_maps,
                                        .source_dirs = sources.source_dirs,
                                        .open_source = sources.open_source}));
}

/// The functions of one name, before and after.
struct Sides : std::array<Annotation, 2> {
  std::vector<std::int64_t> factors;  ///< To their common unit.
};

class FunctionDiff {
 public:
  /// `name` and `sides` must outlive it.
  FunctionDiff(const std::string& name, const Sides& sides, std::pair<Version, Version> versions,
               bool has_namesakes, Audience audience)
      : name_(name),
        audience_(audience),
        sides_(sides),
        has_namesakes_(has_namesakes),
        before_(std::move(versions.first)),
        after_(std::move(versions.second)) {}
  FunctionDiff(const FunctionDiff&) = delete;
  FunctionDiff& operator=(const FunctionDiff&) = delete;

  void print(Output& out) const {
    const std::string_view file = after_.lines.empty() ? before_.file : after_.file;
    out.line(fmt::format("\n{}{}{}: {} before, {} after ({:+})", printable(name_), file.empty() ? "" : " in ",
                         printable(file), self_of(0), self_of(1), self_of(1) - self_of(0)));
    if (!note().empty()) out.line(fmt::format("# {}", note()));
    if (has_namesakes_)
      out.line("# several functions have this name; they are paired by file, and then by the nearest line");
    const bool has_calls =
        std::ranges::any_of(alignment_.pairs, [&](const LinePair& pair) { return calls_change(pair) != 0; });
    out.line(fmt::format("{:>13}{:>13}{:>13}{}    Old    New", "Before", "After", "Change",
                         has_calls ? "     In calls" : ""));
    const auto cell = [](std::int64_t value, bool is_change) {
      return value == 0 ? std::string() : is_change ? fmt::format("{:+}", value) : fmt::format("{}", value);
    };
    bool has_skipped = false;
    for (std::size_t index = 0; index < alignment_.pairs.size(); ++index) {
      if (!is_near_news(index)) {
        if (!std::exchange(has_skipped, true)) out.line("          ...");
        continue;
      }
      has_skipped = false;
      const LinePair& pair = alignment_.pairs[index];
      const std::int64_t before = period_of(pair.before, 0), after = period_of(pair.after, 1);
      const std::string row =
          fmt::format("{:>13}{:>13}{:>13}{:>{}} {:>6} {:>6} {} {}", cell(before, false), cell(after, false),
                      cell(after - before, true), cell(calls_change(pair), true), has_calls ? 13 : 1,
                      cell(pair.before != nullptr ? pair.before->line : 0, false),
                      cell(pair.after != nullptr ? pair.after->line : 0, false), mark_of(pair),
                      shown_source(text_of(pair).value_or("")));
      out.line(std::string_view(row).substr(0, row.find_last_not_of(' ') + 1));
    }
  }

  void write(Json& json) const {
    json.begin_object();
    json.key("name").string(name_);
    json.key("aligned_by").string(alignment_.is_by_text ? "text" : "place");
    json.key("baseline_period").integer(self_of(0));
    json.key("period").integer(self_of(1));
    json.key("lines").begin_array();
    for (const LinePair& pair : alignment_.pairs) {
      json.begin_object();
      text_of(pair) ? json.key("text").string(*text_of(pair)) : json.key("text").null();
      json.key("change").string(mark_of(pair) == '+' ? "added" : mark_of(pair) == '-' ? "removed" : "none");
      write_side(json.key("baseline"), pair.before, 0);
      write_side(json.key("new"), pair.after, 1);
      json.key("delta").integer(period_of(pair.after, 1) - period_of(pair.before, 0));
      json.end_object();
    }
    json.end_array();
    json.end_object();
  }

  /// What a reader must know of the pairing, or nothing.
  std::string note() const {
    if (before_.lines.empty()) return "it has no samples in the baseline";
    if (after_.lines.empty()) return "it has samples only in the baseline";
    if (before_.file.empty() || after_.file.empty()) return "a build has no lines for it; compile with -g";
    if (alignment_.is_by_text) return "";
    const std::string means = audience_ == Audience::command ? "with --old-source and --new-source"
                                                             : "in `baseline_annotation` and `annotation`";
    if (before_.entry_line == 0 || after_.entry_line == 0)
      return "a profile does not say where it starts, so lines are aligned by their numbers; name both "
             "versions of its source " +
             means;
    return "two versions of its source were not found, so lines are aligned by their place in the function; "
           "name them " +
           means;
  }

 private:
  std::int64_t whole(std::int64_t value, std::size_t side) const {
    return unscaled(value * sides_.factors[side], sides_[side].totals.scale);
  }
  std::int64_t period_of(const AnnotatedLine* line, std::size_t side) const {
    return line != nullptr ? whole(line->self.period, side) : 0;
  }
  std::int64_t calls_change(const LinePair& pair) const {
    return (pair.after != nullptr ? whole(pair.after->calls.period, 1) : 0) -
           (pair.before != nullptr ? whole(pair.before->calls.period, 0) : 0);
  }
  std::int64_t self_of(std::size_t side) const {
    std::int64_t sum = 0;
    for (const AnnotatedLine& line : (side == 0 ? before_ : after_).lines) sum += line.self.period;
    return whole(sum, side);
  }

  char mark_of(const LinePair& pair) const {
    const AnnotatedLine* line = pair.after != nullptr ? pair.after : pair.before;
    if (!alignment_.is_by_text || !line->text) return ' ';
    return pair.before == nullptr ? '+' : pair.after == nullptr ? '-' : ' ';
  }

  /// By place, the baseline's text may be that of the new version.
  std::optional<std::string_view> text_of(const LinePair& pair) const {
    const AnnotatedLine& line = pair.after != nullptr ? *pair.after : *pair.before;
    const bool is_own =
        pair.after != nullptr || alignment_.is_by_text || (after_.lines.empty() && doubt_about(line).empty());
    return is_own ? std::optional<std::string_view>(line.text) : std::nullopt;
  }

  bool is_near_news(std::size_t index) const {
    constexpr std::size_t kContext = 2;
    for (std::size_t at = index - std::min(index, kContext);
         at <= index + kContext && at < alignment_.pairs.size(); ++at) {
      const LinePair& pair = alignment_.pairs[at];
      if (period_of(pair.before, 0) != 0 || period_of(pair.after, 1) != 0 || calls_change(pair) != 0 ||
          mark_of(pair) != ' ')
        return true;
    }
    return false;
  }

  void write_side(Json& json, const AnnotatedLine* line, std::size_t side) const {
    if (line == nullptr) return json.null();
    json.begin_object();
    !line->file.empty() ? json.key("file").string(line->file) : json.key("file").null();
    json.key("line").integer(line->line);
    json.key("samples").integer(whole(line->self.count, side));
    json.key("period").integer(whole(line->self.period, side));
    json.key("calls_period").integer(whole(line->calls.period, side));
    write_doubt(json, *line);
    json.end_object();
  }

  std::string_view name_;
  Audience audience_;
  const Sides& sides_;
  bool has_namesakes_;
  Version before_, after_;
  Alignment alignment_ = align(before_, after_);
};

}  // namespace

void report_line_diff(Output& out, const ReportSettings& settings, std::span<const ShownProfile> profiles,
                      std::span<const EventSet> sets) {
  const ViewOptions view = view_by(settings.view, FrameKey::function);
  const AnnotationOptions options = settings.annotation.value_or(AnnotationOptions());
  const AnnotationOptions old_sources = settings.baseline_annotation.value_or(options);
  const std::optional<std::string>& wanted = options.function;
  std::vector<std::vector<std::string>> names;
  std::list<Sides> all_sides;
  std::vector<std::list<FunctionDiff>> diffs(sets.size());
  std::set<std::string> told;
  names.reserve(sets.size());
  for (const EventSet& events : sets) {
    const CommonUnit common(events);
    if (!common.exists) {
      throw Failure(ErrorCode::invalid, fmt::format("lines in {} and in {} cannot be compared",
                                                    events[0]->unit(), events[1]->unit()));
    }
    names.push_back(wanted ? std::vector{*wanted} : most_changed(events, view, options.max_functions));
    for (const std::string& name : names.back()) {
      const Sides& sides =
          all_sides.emplace_back(Sides{{lines_of_name(*events[0], name, view, options, old_sources),
                                        lines_of_name(*events[1], name, view, options, options)},
                                       common.factors});
      for (const Annotation& side : sides) warn_of_doubts(side, told, settings.warn);
      std::vector<std::pair<Version, Version>> pairs = pair_namesakes(sides[0].functions, sides[1].functions);
      for (auto& pair : pairs)
        diffs[names.size() - 1].emplace_back(name, sides, std::move(pair), pairs.size() > 1,
                                             profiles[0].evlist->audience());
    }
  }
  if (wanted && std::ranges::all_of(diffs, [](const auto& of_event) { return of_event.empty(); })) {
    ReportSettings meant = settings;
    meant.annotation->function = function_meant_by(*wanted, sets[0], view);
    if (meant.annotation->function != wanted) return report_line_diff(out, meant, profiles, sets);
  }

  if (!settings.json) {
    for (std::size_t index = 0; index < sets.size(); ++index) {
      const Evsel& event = *sets[index][1];
      if (!settings.quiet)
        out.line(fmt::format("# Event '{}', in {}", printable(event.name()),
                             printable(CommonUnit(sets[index]).unit)));
      for (const auto& diff : diffs[index]) diff.print(out);
    }
    return;
  }
  Json json(out);
  json.begin_object();
  json.key("truncated").boolean(profiles[0].is_truncated || profiles[1].is_truncated);
  json.key("lost_samples").integer(static_cast<std::int64_t>(lost_samples_of(profiles)));
  json.key("events").begin_array();
  for (std::size_t index = 0; index < sets.size(); ++index) {
    json.begin_object();
    json.key("name").string(sets[index][1]->name());
    json.key("unit").string(CommonUnit(sets[index]).unit);
    json.key("functions").begin_array();
    for (const auto& diff : diffs[index]) diff.write(json);
    json.end_array();
    json.end_object();
  }
  json.end_array();
  json.end_object();
  out.line();
}

}  // namespace PERFHIST_NAMESPACE::write
