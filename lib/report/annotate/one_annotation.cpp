#include <fmt/core.h>

#include <set>

#include "report/annotate/annotate.hpp"
#include "report/base/numbers.hpp"
#include "report/base/printable.hpp"
#include "report/json/profile_json.hpp"
#include "report/text/annotation_text.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

/// Writes the members PREFIXsamples and PREFIXperiod.
void write_weight(Json& json, const std::string& prefix, std::int64_t count, std::int64_t period,
                  std::uint32_t scale) {
  if (!prefix.empty() && count == 0 && period == 0) return;
  json.key(prefix + "samples").integer(unscaled(count, scale));
  json.key(prefix + "period").integer(unscaled(period, scale));
}

void write_line(Json& json, const ph_annotated_line& line, std::uint32_t scale) {
  json.begin_object();
  *line.file != '\0' ? json.key("file").string(line.file) : json.key("file").null();
  json.key("line").integer(line.line);
  has_text(line) ? json.key("text").string(line.text) : json.key("text").null();
  write_weight(json, "", line.count, line.period, scale);
  write_weight(json, "calls_", line.calls_count, line.calls_period, scale);
  write_weight(json, "inlined_", line.inlined_count, line.inlined_period, scale);
  if ((line.flags & PH_LINE_IN_FUNCTION) == 0) json.key("outside").boolean(true);
  write_doubt(json, line);
  json.end_object();
}

void write_instruction(Json& json, const ph_annotated_instruction& instruction, std::uint32_t scale) {
  json.begin_object();
  json.key("offset").address(instruction.offset);
  json.key("text").string(instruction.text);
  write_weight(json, "", instruction.count, instruction.period, scale);
  write_weight(json, "calls_", instruction.calls_count, instruction.calls_period, scale);
  json.key("line_index").integer(instruction.line_index);
  if ((instruction.flags & PH_INSTRUCTION_HAS_TARGET) != 0) json.key("target").address(instruction.target);
  if (instruction.block_count != 0) {
    json.key("block_runs").integer(unscaled(instruction.block_count, scale));
    json.key("block_cycles").integer(unscaled(instruction.block_cycles, scale));
  }
  json.end_object();
}

void write_functions(Json& json, const AnnotationSnapshot& annotation) {
  const std::uint32_t scale = annotation.info.scale;
  write_weight(json, "", annotation.info.count, annotation.info.period, scale);
  json.key("functions").begin_array();
  for (const AnnotatedCode& function : annotation.functions) {
    json.begin_object();
    json.key("name").string(function.info.name);
    json.key("dso").string(function.info.dso);
    write_amount(json, function.info.count, function.info.period, annotation.info.base, scale);
    write_weight(json, "calls_", function.info.calls_count, function.info.calls_period, scale);
    json.key("lines").begin_array();
    for (const ph_annotated_line& line : function.lines) write_line(json, line, scale);
    json.end_array();
    json.key("instructions").begin_array();
    for (const ph_annotated_instruction& each : function.instructions) write_instruction(json, each, scale);
    json.end_array();
    json.end_object();
  }
  json.end_array();
}

/// With no source to read, the assembly stands in for it.
void print_functions(Output& out, const ReportSettings& settings, const Event& event,
                     const AnnotationSnapshot& annotation) {
  if (!settings.quiet) {
    out.line(fmt::format("# Event '{}', {} samples. Below a title, shares are of that function.",
                         printable(event.info.name), unscaled(annotation.info.count, annotation.info.scale)));
  }
  for (const AnnotatedCode& function : annotation.functions) {
    const bool has_source = std::ranges::any_of(function.lines, has_text);
    const bool wants_assembly = settings.subject == ReportSettings::Subject::kAssembly;
    const bool shows_assembly = !function.instructions.empty() && (wants_assembly || !has_lines(function) ||
                                                                   (!has_source && has_code(function)));
    out.line();
    print_function_title(out, function, annotation.info);
    if (!shows_assembly || (!wants_assembly && has_lines(function)))
      print_hot_lines(out, function, settings.hists.percent_limit);
    if (shows_assembly) print_instructions(out, function, annotation.info.scale);
  }
}

void warn_of_gaps(const Event& event, const AnnotationSnapshot& annotation, const Warn& warn) {
  constexpr double kWorthSaying = 5;
  if (const double percent = percent_of(annotation.info.unresolved_period, annotation.info.base);
      percent >= kWorthSaying) {
    warn(fmt::format(
        "{:.0f}% of '{}' is in no known function, so it is not annotated; `perfhist report` says why",
        percent, event.info.name));
  }
  std::set<std::string> told;
  warn_of_doubts(annotation, told, warn);
}

}  // namespace

void write_doubt(Json& json, const ph_annotated_line& line) {
  if (!doubt_about(line).empty())
    json.key("stale").string((line.flags & PH_LINE_SOURCE_DIFFERS) != 0 ? "differs" : "newer");
}

void warn_of_doubts(const AnnotationSnapshot& annotation, std::set<std::string>& told, const Warn& warn) {
  for (const AnnotatedCode& function : annotation.functions) {
    for (const ph_annotated_line& line : function.lines) {
      const char* path = *line.source != '\0' ? line.source : line.file;
      if (!doubt_about(line).empty() && told.insert(path).second)
        warn(fmt::format("{} is {}", path, doubt_about(line)));
    }
  }
}

Failure no_such_function(std::string_view name, std::span<const Event> events) {
  constexpr std::size_t kMostHints = 5;
  std::set<std::string> similar;
  for (const Event& event : events) {
    const Hists functions(event.evsel, {.sz = sizeof(ph_hists_opts), .sort = "symbol"});
    for (std::uint32_t entry = 0; entry < functions.info().nr_entries && similar.size() < kMostHints;
         ++entry) {
      const std::string_view other = functions.key(entry, 0).text;
      if (other != name && other.find(name) != other.npos) similar.emplace(other);
    }
  }
  std::string message = fmt::format("no sample is in a function named '{}'", name);
  for (const std::string& other : similar)
    message += (other == *similar.begin() ? "; there is '" : ", '") + other + "'";
  return {PH_ERR_NOT_KEPT, message};
}

void report_annotation(Output& out, const ReportSettings& settings, const ph_annotation_opts& opts,
                       const Profile& profile, const Warn& warn) {
  const std::vector<Event> events = profile.shown_events();
  std::vector<AnnotationSnapshot> annotations;
  annotations.reserve(events.size());
  for (const Event& event : events)
    annotations.emplace_back(event.evsel, opts, settings.hists.view.opts(PH_BY_FUNCTION));
  if (opts.function != nullptr &&
      std::ranges::all_of(annotations, [](const auto& each) { return each.functions.empty(); }))
    throw no_such_function(opts.function, events);

  std::size_t next = 0;
  if (settings.json)
    print_events_json(out, profile, events,
                      [&](Json& json, const Event&) { write_functions(json, annotations[next++]); });
  for (std::size_t index = 0; index < events.size(); ++index) {
    if (!settings.json && !annotations[index].functions.empty())
      print_functions(out, settings, events[index], annotations[index]);
    warn_of_gaps(events[index], annotations[index], warn);
  }
}

}  // namespace PERFHIST_NAMESPACE::report
