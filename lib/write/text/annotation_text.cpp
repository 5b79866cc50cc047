// Self and inlined shares are of the function's self, and those of calls are of all its calls.
#include "write/text/annotation_text.hpp"

#include <fmt/core.h>

#include <set>

#include "write/base/number_text.hpp"
#include "write/base/printable.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

std::string share_cell(std::int64_t part, std::int64_t whole) {
  return part != 0 ? fmt::format("{:7.2f}%", percent_of(part, whole)) : std::string(8, ' ');
}

void print_trimmed(Output& out, std::string_view text) {
  out.line(text.substr(0, text.find_last_not_of(' ') + 1));
}

std::string file_title(const AnnotatedLine& line) {
  if (line.file.empty()) return "[no line]";
  std::string title = printable(line.file);
  if (!line.source.empty() && line.source != line.file) title += ", read from " + printable(line.source);
  if (!doubt_about(line).empty()) title.append(" (").append(doubt_about(line)).append(")");
  return title;
}

std::string_view mark_of(const AnnotatedInstruction& instruction) {
  if (instruction.target) return *instruction.target > instruction.offset ? "v" : "^";
  return instruction.kind != AnnotatedInstruction::Kind::plain ? ">" : " ";
}

}  // namespace

bool has_lines(const AnnotatedFunction& function) {
  return std::ranges::any_of(function.lines, [](const AnnotatedLine& line) { return line.line != 0; });
}

bool has_code(const AnnotatedFunction& function) {
  return std::ranges::any_of(function.instructions,
                             [](const AnnotatedInstruction& each) { return each.size != 0; });
}

std::string_view doubt_about(const AnnotatedLine& line) {
  if (line.doubt == SourceDoubt::differs) return "not the source that was compiled";
  return line.doubt == SourceDoubt::newer_than_binary ? "newer than the binary, so its lines may have moved"
                                                      : "";
}

std::string shown_source(std::string_view text) {
  std::string plain;
  for (const char c : text) plain.append(c == '\t' ? 4 - plain.size() % 4 : 1, c == '\t' ? ' ' : c);
  return printable(plain);
}

void print_function_title(Output& out, const AnnotatedFunction& function, const Totals& totals) {
  out.text() +=
      fmt::format("{}{} in {}: {:.2f}% self ({} samples)", printable(function.name),
                  function.inlined_into.empty() ? "" : " (inlined)", printable(function.dso),
                  percent_of(function.self.period, totals.base), unscaled(function.self.count, totals.scale));
  out.line(function.calls.period != 0
               ? fmt::format(", {:.2f}% in calls", percent_of(function.calls.period, totals.base))
               : "");
  constexpr std::size_t kMostHolders = 5;
  const std::vector<std::string>& holders = function.inlined_into;
  for (std::size_t index = 0; index < std::min(holders.size(), kMostHolders); ++index)
    out.text() += (index == 0 ? "# Its instructions are in " : ", ") + printable(holders[index]);
  if (!holders.empty())
    out.line(holders.size() > kMostHolders ? fmt::format(" and {} more", holders.size() - kMostHolders) : "");
}

void print_hot_lines(Output& out, const AnnotatedFunction& function, double percent_limit) {
  constexpr std::uint32_t kContext = 2;
  const std::vector<AnnotatedLine>& lines = function.lines;
  const std::int64_t self = function.self.period, calls = function.calls.period;
  const bool has_inlined =
      std::ranges::any_of(lines, [](const auto& line) { return line.inlined.period != 0; });
  const auto is_hot = [&](std::int64_t part, std::int64_t whole) {
    return part != 0 && std::abs(percent_of(part, whole)) >= percent_limit;
  };
  const auto are_near = [&](std::size_t a, std::size_t b) {
    return lines[a].file == lines[b].file && lines[b].line - lines[a].line == b - a;
  };
  std::set<std::size_t> shown;
  for (std::size_t hot = 0; hot < lines.size(); ++hot) {
    if (!is_hot(lines[hot].self.period, self) && !is_hot(lines[hot].calls.period, calls) &&
        !is_hot(lines[hot].inlined.period, self))
      continue;
    for (std::size_t at = hot - std::min<std::size_t>(hot, kContext);
         at <= hot + kContext && at < lines.size(); ++at) {
      if (at == hot || (lines[at].text && are_near(std::min(at, hot), std::max(at, hot)))) shown.insert(at);
    }
  }

  out.line(fmt::format("    Self{}{}   Line", calls != 0 ? "   Calls" : "", has_inlined ? " Inlined" : ""));
  std::int64_t rest = self;
  const AnnotatedLine* last = nullptr;
  for (const std::size_t index : shown) {
    const AnnotatedLine& line = lines[index];
    if (last == nullptr || last->file != line.file) {
      out.line(file_title(line));
    } else if (line.line != last->line + 1 && line.text) {
      out.line("     ...");
    }
    print_trimmed(out, fmt::format("{}{}{} {:6}  {}", share_cell(line.self.period, self),
                                   calls != 0 ? share_cell(line.calls.period, calls) : "",
                                   has_inlined ? share_cell(line.inlined.period, self) : "",
                                   line.line != 0 ? fmt::format("{:6}", line.line) : "",
                                   shown_source(line.text.value_or(""))));
    rest -= line.self.period;
    last = &line;
  }
  if (rest != 0) out.line(share_cell(rest, self) + " on other lines");
}

/// Whether each instruction is one of the hottest, or near one.
static std::vector<bool> hot_stretches(const AnnotatedFunction& function) {
  constexpr std::size_t kShort = 40, kHottest = 12, kAround = 2;
  const auto& all = function.instructions;
  std::vector<bool> shown(all.size(), all.size() <= kShort);
  std::vector<std::pair<std::int64_t, std::size_t>> hot;
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (const std::int64_t cost = std::abs(all[at].self.period + all[at].calls.period); cost != 0)
      hot.emplace_back(-cost, at);
  }
  std::ranges::sort(hot);
  for (const auto& [cost, at] : std::span(hot).first(std::min(kHottest, hot.size()))) {
    for (std::size_t near = at - std::min(at, kAround); near < std::min(at + kAround + 1, all.size()); ++near)
      shown[near] = true;
  }
  return shown;
}

void print_instructions(Output& out, const AnnotatedFunction& function, std::int64_t scale, bool is_whole) {
  const std::int64_t calls = function.calls.period;
  std::set<std::uint64_t> targets;
  bool has_cycles = false;
  for (const AnnotatedInstruction& each : function.instructions) {
    if (each.target) targets.insert(*each.target);
    has_cycles |= each.block.count != 0;
  }
  const std::string header =
      fmt::format("    Self Samples{}{}", calls != 0 ? "   Calls" : "", has_cycles ? "  Cycles" : "");
  out.line(header + "  Offset");
  std::uint32_t last_line = kNone;
  const std::vector<bool> shown =
      is_whole ? std::vector(function.instructions.size(), true) : hot_stretches(function);
  std::int64_t rest = 0;
  for (std::size_t at = 0; at < shown.size(); ++at) {
    const AnnotatedInstruction& each = function.instructions[at];
    if (!shown[at]) {
      if (at == 0 || shown[at - 1]) out.line("     ...");
      rest += each.self.period;
      continue;
    }
    if (const AnnotatedLine& line = function.lines[each.line_index];
        std::exchange(last_line, each.line_index) != each.line_index && line.line != 0) {
      const std::string_view path = line.file;
      print_trimmed(
          out, fmt::format("{:{}}  {}:{}  {}", "", header.size(), printable(path.substr(path.rfind('/') + 1)),
                           line.line, shown_source(line.text.value_or(""))));
    }
    std::string row = share_cell(each.self.period, function.self.period);
    row += each.self.count != 0 ? fmt::format("{:8}", unscaled(each.self.count, scale)) : std::string(8, ' ');
    if (calls != 0) row += share_cell(each.calls.period, calls);
    if (has_cycles) {
      row += each.block.count != 0 ? fmt::format("{:8.1f}", static_cast<double>(each.block.period) /
                                                                static_cast<double>(each.block.count))
                                   : std::string(8, ' ');
    }
    print_trimmed(out,
                  fmt::format("{} {:6x}{} {} {}", row, each.offset, targets.contains(each.offset) ? ':' : ' ',
                              mark_of(each), printable(each.text)));
  }
  if (rest != 0) out.line(share_cell(rest, function.self.period) + " on other instructions; --asm shows all");
}

std::string listing_of(const AnnotatedFunction& function, const Totals& totals, bool with_instructions) {
  std::string text;
  Output out([&](std::string_view bytes) { text += bytes; });
  print_function_title(out, function, totals);
  if (has_lines(function)) print_hot_lines(out, function, 0);
  if (with_instructions) print_instructions(out, function, totals.scale);
  out.flush();
  return text;
}

}  // namespace PERFHIST_NAMESPACE::write
