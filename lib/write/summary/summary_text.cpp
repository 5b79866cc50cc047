#include "write/summary/summary_text.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>

#include "write/base/duration_text.hpp"
#include "write/base/printable.hpp"
#include "write/base/short_names.hpp"
#include "write/model/spikes.hpp"
#include "write/summary/doubts.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

constexpr std::size_t kSummaryColumns = 100;

std::string code_span(std::string_view text, std::size_t width) {
  const std::string shown = absl::StrReplaceAll(short_name(text, width), {{"`", "'"}});
  return "`" + (shown.empty() ? "[unknown]" : shown) + "`";
}

/// A launched command has the name "perf-exec" for a moment.
bool has_several(const std::vector<NamedAmount>& commands) {
  return std::ssize(commands) - std::ranges::count(commands, "perf-exec", &NamedAmount::name) > 1;
}

class SummaryWriter {
 public:
  /// Each list has at most `max_listed` functions.
  SummaryWriter(const Summary& summary, const ShownProfile& profile, std::size_t max_listed)
      : summary_(summary), profile_(profile), max_listed_(max_listed) {
    std::vector<std::string_view> all;
    for (const auto* list : {&summary.hot.own, &summary.waits.own, &summary.hot.by_self}) {
      for (const Hotspot& spot : *list) all.emplace_back(spot.function);
    }
    names_.add(all);
  }

  std::string write() {
    text_ = "# Summary of " + code_span(profile_.name, 80) + "\n\n";
    write_times();
    const bool mostly_waits =
        summary_.waits.base > (summary_.path.empty() ? summary_.running.period : base_of_path() / 2);
    if (mostly_waits) write_waits();
    write_own_functions();
    if (!mostly_waits) write_waits();
    write_hottest_functions();
    write_changes();
    write_commands();
    return std::move(text_);
  }

 private:
  static constexpr std::size_t kNameWidth = 50;

  std::string amount(std::int64_t period) const {
    return period_text(unscaled(period, summary_.event->scale()), summary_.event->unit());
  }
  std::string state_amount(ThreadState state) const {
    return amount(summary_.by_state[static_cast<std::size_t>(state)]);
  }
  std::string share(std::int64_t period) const {
    return fmt::format("{:.2f}%", percent_of(period, summary_.hot.base));
  }
  std::int64_t base_of_path() const {
    std::int64_t sum = 0;
    for (const NamedAmount& each : summary_.path) sum += each.amount;
    return sum;
  }

  /// It breaks lines only between the pieces, so that no line starts with a name.
  void paragraph(const std::vector<std::string>& pieces) {
    std::size_t used = 0;
    for (const std::string& piece : pieces) {
      const bool fits = used + 1 + terminal_width(piece) <= kSummaryColumns;
      if (used != 0) text_ += fits ? ' ' : '\n';
      used = (fits && used != 0 ? used + 1 : 0) + terminal_width(piece);
      text_ += piece;
    }
    if (used != 0) text_ += '\n';
  }

  void write_shares(std::string line, const std::vector<NamedAmount>& amounts, std::int64_t base) {
    for (const NamedAmount& each : amounts) {
      const std::string more = fmt::format("{} {} {:.0f}%", &each == amounts.data() ? ":" : ",",
                                           code_span(each.name, 30), percent_of(each.amount, base));
      if (terminal_width(line + more) >= kSummaryColumns ||
          (&each != amounts.data() && std::abs(percent_of(each.amount, base)) < 1))
        break;
      line += more;
    }
    text_ += line + ".\n";
  }

  void write_times() {
    const std::int64_t count = unscaled(summary_.running.count, summary_.event->scale());
    std::vector<std::string> pieces;
    if (summary_.elapsed != 0) pieces.push_back(time_text(summary_.elapsed) + " elapsed.");
    if (summary_.event->total().count == 0) {
      pieces.emplace_back("Nothing ran while it was recorded, so how long and where it waited is unknown.");
    } else if (summary_.is_wall) {
      pieces.push_back(fmt::format("Threads ran for {}, waited for a CPU for {},",
                                   state_amount(ThreadState::running), state_amount(ThreadState::preempted)));
      pieces.push_back(fmt::format("and were blocked for {}.", state_amount(ThreadState::blocked)));
    } else {
      // A profile with no times may have summed its samples.
      const std::string total = amount(summary_.running.period);
      const bool has_unit = total.find(' ') != total.npos;
      pieces.push_back(fmt::format("{}{} {}{}.", total, has_unit ? " of" : "",
                                   code_span(summary_.event->name(), 40),
                                   summary_.timeline ? fmt::format(" in {} samples", count) : ""));
      if (summary_.timeline && !summary_.event->is_level() && summary_.event->unit() != "bytes")
        pieces.emplace_back("Waits were not recorded.");
    }
    paragraph(pieces);
    if (has_several(summary_.path)) {
      write_shares("The elapsed time is spent in", summary_.path, base_of_path());
    } else if (has_several(summary_.commands)) {
      write_shares("By command", summary_.commands, summary_.hot.base);
    }
    pieces = doubts_about(summary_, profile_);
    for (std::string& piece : pieces) piece += &piece == &pieces.back() ? "." : ";";
    if (!pieces.empty()) pieces[0].insert(0, "Doubtful: ");
    paragraph(pieces);
  }

  std::span<const Hotspot> shown(const std::vector<Hotspot>& list, std::int64_t base) const {
    const auto is_large = [&](const Hotspot& spot) {
      return std::abs(percent_of(spot.charged, base)) >= 1 || &spot == list.data();
    };
    return std::span(list).first(
        std::min(max_listed_, static_cast<std::size_t>(std::ranges::count_if(list, is_large))));
  }

  /// As much of its end as fits, after its start.
  std::string way_text(const Hotspot& spot, std::size_t width) const {
    constexpr std::size_t kStepWidth = 36;
    std::string text;
    for (std::size_t at = spot.way.size(); at-- > 0;) {
      const std::string step = spot.way[at].empty() ? "\u2026" : short_name(spot.way[at], kStepWidth);
      const std::string longer = text.empty() ? step : fmt::format("{} > {}", step, text);
      if (terminal_width(longer) + (at > 0 ? 4 : 0) > width)
        return text.starts_with("\u2026 >") ? text : "\u2026 > " + text;
      text = longer;
    }
    return text;
  }

  void write_hotspot(const std::string& figures, const Hotspot& spot, bool with_way, std::string_view place) {
    const std::size_t indent = 8 + std::max<std::size_t>(figures.size(), 16);
    std::string line = fmt::format("    {:>16}  {}{}", figures, printable(names_.of(spot.function)),
                                   spot.is_inlined ? " (inlined)" : "");
    std::string where = spot.line != 0
                            ? fmt::format("{}:{}", spot.file.substr(spot.file.rfind('/') + 1), spot.line)
                            : std::string(place);
    if (terminal_width(line) + 4 + terminal_width(where) <= kSummaryColumns && !where.empty())
      line += (spot.line != 0 ? " at " : " in ") + printable(where);
    text_ += line + '\n';
    if (with_way && spot.way.size() > 1)
      text_ += std::string(indent, ' ') + way_text(spot, kSummaryColumns - indent) + '\n';
  }

  std::string total_and_self(const Hotspot& spot) const {
    return fmt::format("{:>7} {:>8}", share(spot.total),
                       spot.is_inlined && spot.self == 0 ? "-" : share(spot.self));
  }

  void write_own_functions() {
    const std::span<const Hotspot> list = shown(summary_.hot.own, summary_.hot.base);
    if (list.empty()) return;
    text_ +=
        "\n## Its own functions, by what they take with the libraries that they call\n\n"
        "      Takes   Total     Self  Function, its hottest line, and the way there\n";
    for (const Hotspot& spot : list)
      write_hotspot(fmt::format("{:>7} {}", share(spot.charged), total_and_self(spot)), spot, true, spot.dso);
    own_ = list;
  }

  void write_hottest_functions() {
    const std::span<const Hotspot> list = shown(summary_.hot.by_self, summary_.hot.base);
    std::int64_t rest = summary_.running.period;
    bool has_title = false;
    const auto is_same = [](const Hotspot& a, const Hotspot& b) {
      return a.function == b.function && a.dso == b.dso && a.is_inlined == b.is_inlined && a.self == b.self;
    };
    for (const Hotspot& spot : own_) rest -= spot.self;
    for (const Hotspot& spot : list) {
      if (std::ranges::any_of(own_, [&](const Hotspot& own) { return is_same(own, spot); })) continue;
      if (!std::exchange(has_title, true))
        text_ += fmt::format("\n## {} functions, by their self\n\n    {:>7} {:>8}\n",
                             own_.empty() ? "The hottest" : "Other", "Total", "Self");
      write_hotspot(total_and_self(spot), spot, true, spot.dso);
      rest -= spot.self;
    }
    if (summary_.hot.base == 0) return;
    text_ += '\n';
    if (summary_.objects.size() > 1 || list.empty())
      write_shares("Self by object", summary_.objects, summary_.hot.base);
    text_ += fmt::format("Shares are of {}. The functions left out have {} of the self.\n",
                         summary_.is_wall ? "the running time" : "all", share(rest));
  }

  void write_waits() {
    const Hotspots& waits = summary_.waits;
    const std::int64_t whole = summary_.path.empty() ? waits.base + summary_.running.period : base_of_path();
    if (waits.base == 0 || waits.base < whole / 20) return;
    text_ += fmt::format("\n## What it waits for, {}\n\n",
                         summary_.path.empty() ? "in its main and its busy threads" : "on the critical path");
    std::int64_t rest = waits.base;
    // With no function of the program's own on the stacks, the innermost one is all that can be said.
    const bool has_own = !waits.own.empty() && 4 * waits.own[0].charged >= waits.by_self.at(0).charged;
    for (const Hotspot& spot : shown(has_own ? waits.own : waits.by_self, whole)) {
      write_hotspot(amount(spot.charged), spot, has_own, spot.comm);
      rest -= spot.charged;
    }
    if (rest > whole / 100) text_ += fmt::format("    {:>16}  elsewhere\n", amount(rest));
  }

  void write_changes() {
    if (!summary_.timeline) return;
    const std::size_t most = std::min<std::size_t>(max_listed_, 3);
    std::string lines;
    for (std::size_t count = 0; const Spike& spike : find_spikes(*summary_.timeline)) {
      if (spike.is_at_edge || count++ >= most) continue;
      lines += fmt::format(
          "    after {}, for {}: {} in {}\n", time_text(spike.start - summary_.timeline->start),
          time_text(spike.end - spike.start), name_of(spike.state), short_name(cause_of(spike), kNameWidth));
    }
    if (!lines.empty()) text_ += "\n## Spikes\n\n" + std::exchange(lines, {});
    const std::vector<Growth>& growths = summary_.timeline->growths;
    for (const Growth& growth : std::span(growths).first(std::min(most, growths.size()))) {
      lines += fmt::format(
          "    by {} in {}\n", period_text(growth.last_level - growth.first_level, summary_.event->unit()),
          short_name(
              growth.path.empty() || growth.path[0].function.empty() ? "[unknown]" : growth.path[0].function,
              kNameWidth));
    }
    if (!lines.empty()) text_ += "\n## What only grows\n\n" + lines;
  }

  void write_commands() {
    std::string lines;
    for (const std::string& command : next_commands(summary_, profile_)) {
      if (4 + terminal_width(command) <= kSummaryColumns) lines += "    " + command + '\n';
    }
    if (!lines.empty())
      text_ += fmt::format("\n## To go deeper{}\n\n{}",
                           summary_.is_filtered ? ", add the same filters to" : "", lines);
  }

  const Summary& summary_;
  const ShownProfile& profile_;
  std::size_t max_listed_;
  ShortNames names_{kNameWidth};
  std::span<const Hotspot> own_;
  std::string text_;
};

}  // namespace

std::string summary_text(const Summary& summary, const ShownProfile& profile, std::size_t max_bytes) {
  std::size_t max_listed = std::max(
      {summary.hot.own.size(), summary.hot.by_self.size(), summary.waits.own.size(), std::size_t{3}});
  std::string text = SummaryWriter(summary, profile, max_listed).write();
  while (text.size() > max_bytes && max_listed > 1)
    text = SummaryWriter(summary, profile, max_listed -= 1 + max_listed / 16).write();
  // The most important comes first, so whole sections go from the end, and then lines.
  for (const char* start : {"\n## ", "\n"}) {
    for (std::size_t at = 0;
         text.size() > max_bytes && (at = text.rfind(start, text.size() - 2)) != text.npos;) {
      if (start[1] != '\0' && at == text.find(start)) break;
      text.resize(at + (start[1] != '\0' ? 0 : 1));
    }
  }
  // A section that has lost its rows goes too.
  if (const std::size_t at = text.rfind("\n## ");
      at != text.npos &&
      (text.ends_with("the way there\n") || text.ends_with("Self\n") || text.find("\n    ", at) == text.npos))
    text.resize(at);
  return text.size() <= max_bytes ? text : "";
}

}  // namespace PERFHIST_NAMESPACE::write
