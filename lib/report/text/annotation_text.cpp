// Self and inlined shares are of the function's self, and those of calls are of all its calls.
#include "report/text/annotation_text.hpp"

#include <fmt/core.h>

#include <set>

#include "report/base/numbers.hpp"
#include "report/base/printable.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

std::string share_cell(std::int64_t part, std::int64_t whole) {
  return part != 0 ? fmt::format("{:7.2f}%", percent_of(part, whole)) : std::string(8, ' ');
}

void print_trimmed(Output& out, std::string_view text) {
  out.line(text.substr(0, text.find_last_not_of(' ') + 1));
}

std::string file_title(const ph_annotated_line& line) {
  if (*line.file == '\0') return "[no line]";
  std::string title = printable(line.file);
  if (*line.source != '\0' && std::string_view(line.source) != line.file)
    title += ", read from " + printable(line.source);
  if (!doubt_about(line).empty()) title.append(" (").append(doubt_about(line)).append(")");
  return title;
}

std::string_view mark_of(const ph_annotated_instruction& instruction) {
  if ((instruction.flags & PH_INSTRUCTION_HAS_TARGET) != 0)
    return instruction.target > instruction.offset ? "v" : "^";
  return (instruction.flags & (PH_INSTRUCTION_CALL | PH_INSTRUCTION_JUMP)) != 0 ? ">" : " ";
}

}  // namespace

bool has_lines(const AnnotatedCode& function) {
  return std::ranges::any_of(function.lines, [](const ph_annotated_line& line) { return line.line != 0; });
}

bool has_code(const AnnotatedCode& function) {
  return std::ranges::any_of(function.instructions,
                             [](const ph_annotated_instruction& each) { return each.size != 0; });
}

std::string_view doubt_about(const ph_annotated_line& line) {
  if ((line.flags & PH_LINE_SOURCE_DIFFERS) != 0)
    return "not the source that was compiled: it fails its checksum, or is too short";
  return (line.flags & PH_LINE_SOURCE_NEWER) != 0 ? "newer than the binary, so its lines may have moved" : "";
}

std::string shown_source(const char* text) {
  std::string plain;
  for (const char c : std::string_view(text != nullptr ? text : ""))
    plain.append(c == '\t' ? 4 - plain.size() % 4 : 1, c == '\t' ? ' ' : c);
  return printable(plain);
}

void print_function_title(Output& out, const AnnotatedCode& function, const ph_annotation_info& totals) {
  const ph_annotated_function& info = function.info;
  out.text() += fmt::format("{} in {}: {:.2f}% self ({} samples)", printable(info.name), printable(info.dso),
                            percent_of(info.period, totals.base), unscaled(info.count, totals.scale));
  out.line(info.calls_period != 0
               ? fmt::format(", {:.2f}% in calls", percent_of(info.calls_period, totals.base))
               : "");
}

void print_hot_lines(Output& out, const AnnotatedCode& function, double percent_limit) {
  constexpr std::uint32_t kContext = 2;
  const std::vector<ph_annotated_line>& lines = function.lines;
  const std::int64_t self = function.info.period, calls = function.info.calls_period;
  const bool has_inlined =
      std::ranges::any_of(lines, [](const auto& line) { return line.inlined_period != 0; });
  const auto is_hot = [&](std::int64_t part, std::int64_t whole) {
    return part != 0 && std::abs(percent_of(part, whole)) >= percent_limit;
  };
  const auto are_near = [&](std::size_t a, std::size_t b) {
    return std::string_view(lines[a].file) == lines[b].file && lines[b].line - lines[a].line == b - a;
  };
  std::set<std::size_t> shown;
  for (std::size_t hot = 0; hot < lines.size(); ++hot) {
    if (!is_hot(lines[hot].period, self) && !is_hot(lines[hot].calls_period, calls) &&
        !is_hot(lines[hot].inlined_period, self))
      continue;
    for (std::size_t at = hot - std::min<std::size_t>(hot, kContext);
         at <= hot + kContext && at < lines.size(); ++at) {
      if (at == hot || (has_text(lines[at]) && are_near(std::min(at, hot), std::max(at, hot))))
        shown.insert(at);
    }
  }

  out.line(fmt::format("    Self{}{}   Line", calls != 0 ? "   Calls" : "", has_inlined ? " Inlined" : ""));
  std::int64_t rest = self;
  const ph_annotated_line* last = nullptr;
  for (const std::size_t index : shown) {
    const ph_annotated_line& line = lines[index];
    if (last == nullptr || std::string_view(last->file) != line.file) {
      out.line(file_title(line));
    } else if (line.line != last->line + 1 && has_text(line)) {
      out.line("     ...");
    }
    print_trimmed(out,
                  fmt::format("{}{}{} {:6}  {}", share_cell(line.period, self),
                              calls != 0 ? share_cell(line.calls_period, calls) : "",
                              has_inlined ? share_cell(line.inlined_period, self) : "",
                              line.line != 0 ? fmt::format("{:6}", line.line) : "", shown_source(line.text)));
    rest -= line.period;
    last = &line;
  }
  if (rest != 0) out.line(share_cell(rest, self) + " on other lines");
}

void print_instructions(Output& out, const AnnotatedCode& function, std::uint32_t scale) {
  const std::int64_t calls = function.info.calls_period;
  std::set<std::uint64_t> targets;
  bool has_cycles = false;
  for (const ph_annotated_instruction& each : function.instructions) {
    if ((each.flags & PH_INSTRUCTION_HAS_TARGET) != 0) targets.insert(each.target);
    has_cycles |= each.block_count != 0;
  }
  const std::string header =
      fmt::format("    Self Samples{}{}", calls != 0 ? "   Calls" : "", has_cycles ? "  Cycles" : "");
  out.line(header + "  Offset");
  std::uint32_t last_line = PH_NONE;
  for (const ph_annotated_instruction& each : function.instructions) {
    if (const ph_annotated_line& line = function.lines[each.line_index];
        std::exchange(last_line, each.line_index) != each.line_index && line.line != 0) {
      const std::string_view path = line.file;
      print_trimmed(
          out, fmt::format("{:{}}  {}:{}  {}", "", header.size(), printable(path.substr(path.rfind('/') + 1)),
                           line.line, shown_source(line.text)));
    }
    std::string row = share_cell(each.period, function.info.period);
    row += each.count != 0 ? fmt::format("{:8}", unscaled(each.count, scale)) : std::string(8, ' ');
    if (calls != 0) row += share_cell(each.calls_period, calls);
    if (has_cycles) {
      row += each.block_count != 0 ? fmt::format("{:8.1f}", static_cast<double>(each.block_cycles) /
                                                                static_cast<double>(each.block_count))
                                   : std::string(8, ' ');
    }
    print_trimmed(out,
                  fmt::format("{} {:6x}{} {} {}", row, each.offset, targets.contains(each.offset) ? ':' : ' ',
                              mark_of(each), printable(each.text)));
  }
}

std::string listing_of(const AnnotatedCode& function, const ph_annotation_info& totals,
                       bool with_instructions) {
  std::string text;
  Output out([&](std::string_view bytes) { text += bytes; });
  print_function_title(out, function, totals);
  if (has_lines(function)) print_hot_lines(out, function, 0);
  if (with_instructions) print_instructions(out, function, totals.scale);
  out.flush();
  return text;
}

}  // namespace PERFHIST_NAMESPACE::report
