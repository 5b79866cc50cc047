#include <fmt/core.h>

#include <set>

#include "perfhist/hists.hpp"
#include "write/annotate/annotate.hpp"
#include "write/annotate/function_choice.hpp"
#include "write/base/number_text.hpp"
#include "write/base/printable.hpp"
#include "write/json/profile_json.hpp"
#include "write/text/annotation_text.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

/// Writes the members PREFIXsamples and PREFIXperiod.
void write_weight(Json& json, const std::string& prefix, const Weight& weight, std::int64_t scale) {
  if (!prefix.empty() && weight == Weight()) return;
  json.key(prefix + "samples").integer(unscaled(weight.count, scale));
  json.key(prefix + "period").integer(unscaled(weight.period, scale));
}

void write_line(Json& json, const AnnotatedLine& line, std::int64_t scale) {
  json.begin_object();
  !line.file.empty() ? json.key("file").string(line.file) : json.key("file").null();
  json.key("line").integer(line.line);
  line.text ? json.key("text").string(*line.text) : json.key("text").null();
  write_weight(json, "", line.self, scale);
  write_weight(json, "calls_", line.calls, scale);
  write_weight(json, "inlined_", line.inlined, scale);
  if (!line.is_in_function) json.key("outside").boolean(true);
  write_doubt(json, line);
  json.end_object();
}

void write_instruction(Json& json, const AnnotatedInstruction& instruction, std::int64_t scale) {
  json.begin_object();
  json.key("offset").address(instruction.offset);
  json.key("text").string(instruction.text);
  write_weight(json, "", instruction.self, scale);
  write_weight(json, "calls_", instruction.calls, scale);
  json.key("line_index").integer(instruction.line_index);
  if (instruction.target) json.key("target").address(*instruction.target);
  if (instruction.block.count != 0) {
    json.key("block_runs").integer(unscaled(instruction.block.count, scale));
    json.key("block_cycles").integer(unscaled(instruction.block.period, scale));
  }
  json.end_object();
}

void write_functions(Json& json, const Annotation& annotation) {
  const std::int64_t scale = annotation.totals.scale;
  write_weight(json, "", annotation.totals.all, scale);
  json.key("functions").begin_array();
  for (const AnnotatedFunction& function : annotation.functions) {
    json.begin_object();
    json.key("name").string(function.name);
    json.key("dso").string(function.dso);
    if (!function.inlined_into.empty()) {
      json.key("inlined_into").begin_array();
      for (const std::string& holder : function.inlined_into) json.string(holder);
      json.end_array();
    }
    write_amount(json, function.self, annotation.totals.base, scale);
    write_weight(json, "calls_", function.calls, scale);
    json.key("lines").begin_array();
    for (const AnnotatedLine& line : function.lines) write_line(json, line, scale);
    json.end_array();
    json.key("instructions").begin_array();
    for (const AnnotatedInstruction& each : function.instructions) write_instruction(json, each, scale);
    json.end_array();
    json.end_object();
  }
  json.end_array();
}

/// With no source to read, the hot stretches of the assembly stand in for it.
void print_functions(Output& out, const ReportSettings& settings, Evsel* event,
                     const Annotation& annotation) {
  if (!settings.quiet) {
    out.line(fmt::format("# Event '{}', {} samples. Below a title, shares are of that function.",
                         printable(event->name()),
                         unscaled(annotation.totals.all.count, annotation.totals.scale)));
  }
  for (const AnnotatedFunction& function : annotation.functions) {
    const bool has_source =
        std::ranges::any_of(function.lines, [](const AnnotatedLine& line) { return line.text.has_value(); });
    const bool wants_assembly = settings.subject == Subject::assembly;
    const bool shows_assembly = !function.instructions.empty() && (wants_assembly || !has_lines(function) ||
                                                                   (!has_source && has_code(function)));
    out.line();
    print_function_title(out, function, annotation.totals);
    if (!shows_assembly || (!wants_assembly && has_lines(function)))
      print_hot_lines(out, function, settings.percent_limit);
    if (shows_assembly) print_instructions(out, function, annotation.totals.scale, wants_assembly);
  }
}

void warn_of_gaps(Evsel* event, const Annotation& annotation, const Warn& warn) {
  constexpr double kWorthSaying = 5;
  if (const double percent = percent_of(annotation.totals.unresolved.period, annotation.totals.base);
      percent >= kWorthSaying) {
    warn(fmt::format(
        "{:.0f}% of '{}' is in no known function, so it is not annotated; `perfhist report` says why",
        percent, event->name()));
  }
  std::set<std::string> told;
  warn_of_doubts(annotation, told, warn);
}

}  // namespace

void write_doubt(Json& json, const AnnotatedLine& line) {
  if (!doubt_about(line).empty())
    json.key("stale").string(line.doubt == SourceDoubt::differs ? "differs" : "newer");
}

void warn_of_doubts(const Annotation& annotation, std::set<std::string>& told, const Warn& warn) {
  for (const AnnotatedFunction& function : annotation.functions) {
    for (const AnnotatedLine& line : function.lines) {
      const std::string& path = !line.source.empty() ? line.source : line.file;
      if (line.text && !doubt_about(line).empty() && told.insert(path).second)
        warn(fmt::format("{} is {}", path, doubt_about(line)));
    }
  }
}

void report_annotation(Output& out, const ReportSettings& settings, const ShownProfile& profile) {
  AnnotationOptions options = settings.annotation.value_or(AnnotationOptions());
  options.view = view_by(settings.view, FrameKey::function);
  const Events events = profile.shown_events();
  std::vector<Annotation> annotations;
  const auto annotate = [&] {
    annotations.clear();
    for (Evsel* event : events) annotations.push_back(must(create_annotation(*event, options)));
    return std::ranges::any_of(annotations, [](const auto& each) { return !each.functions.empty(); });
  };
  if (!annotate() && options.function) {
    options.function = function_meant_by(*options.function, events, options.view);
    annotate();
  }

  std::size_t next = 0;
  if (settings.json)
    print_events_json(out, profile, events,
                      [&](Json& json, Evsel*) { write_functions(json, annotations[next++]); });
  for (std::size_t index = 0; index < events.size(); ++index) {
    if (!settings.json && !annotations[index].functions.empty())
      print_functions(out, settings, events[index], annotations[index]);
    warn_of_gaps(events[index], annotations[index], settings.warn);
  }
}

}  // namespace PERFHIST_NAMESPACE::write
