#include <fmt/core.h>

#include "write/base/printable.hpp"
#include "write/diff/subjects.hpp"
#include "write/json/streams_json.hpp"
#include "write/model/comparison.hpp"
#include "write/text/names.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

using StreamDiff = DiffOf<EvselStreams>;

struct Section {
  const char* title;
  const char* item;
  const char* member;
  std::array<bool, 2> has_side;
};

constexpr Section kSections[] = {
    {"[ Matched hot streams ]", "hot chain pair", "matched", {true, true}},
    {"[ Hot streams in old perf data only ]", "hot chain", "baseline_only", {true, false}},
    {"[ Hot streams in new perf data only ]", "hot chain", "new_only", {false, true}},
};

bool is_in(const Section& section, const StreamDiff& diff, std::uint32_t entry) {
  return section.has_side ==
         std::array{diff.value(entry, 0).index != kNone, diff.value(entry, 1).index != kNone};
}

std::vector<std::string> lines_of(const EvselStreams& streams, std::uint32_t index, const ViewOptions& view) {
  const Stream& stream = streams.streams[index];
  const std::string cycles =
      view.table == Table::histories ? fmt::format("cycles: {}, ", stream.cycles()) : "";
  std::vector lines{
      fmt::format("{}hits: {:.2f}%", cycles, 100 * streams.totals.share(stream.weight().period)),
      std::string(26, '-')};
  for (const Frame& frame : stream) {
    append_stream_frame(lines.emplace_back(), shown_by_name(frame), view.frame_key);
  }
  return lines;
}

void print_item(Output& out, const StreamDiff& diff, std::uint32_t entry, const ViewOptions& view) {
  constexpr std::size_t kWidth = 35;
  std::vector<std::vector<std::string>> sides;
  for (const std::uint32_t side : {0U, 1U}) {
    if (const std::uint32_t index = diff.value(entry, side).index; index != kNone)
      sides.push_back(lines_of(diff.side(side), index, view));
  }
  std::string elsewhere;  // The path's share on the side that does not list it.
  for (const std::uint32_t side : {0U, 1U}) {
    if (const DiffValue value = diff.value(entry, side); value.index == kNone && value.period != 0)
      elsewhere = fmt::format(" ({}: {:.2f}%)", side == 0 ? "old" : "new", 100 * value.share);
  }
  for (std::size_t line = 0; line < sides[0].size(); ++line) {
    for (const std::vector<std::string>& lines : sides) {
      if (&lines != &sides.front()) out.text() += '\t';
      out.text().append(kWidth - std::min(kWidth, terminal_width(lines[line])), ' ').append(lines[line]);
    }
    out.line(line == 0 ? elsewhere : "");
  }
  out.line();
}

void print(Output& out, const StreamDiff& diff, const ViewOptions& view) {
  for (const Section& section : kSections) {
    out.line(fmt::format("{}\n", section.title));
    for (std::uint32_t entry = 0, number = 0; entry < diff.size(); ++entry) {
      if (!is_in(section, diff, entry)) continue;
      out.line(fmt::format("{} {}:", section.item, ++number));
      print_item(out, diff, entry, view);
    }
  }
}

void write(Json& json, const StreamDiff& diff, const ViewOptions& view) {
  for (const Section& section : kSections) {
    json.key(section.member).begin_array();
    for (std::uint32_t entry = 0; entry < diff.size(); ++entry) {
      if (!is_in(section, diff, entry)) continue;
      json.begin_object();
      for (const std::uint32_t side : {0U, 1U}) {
        json.key(side == 0 ? "baseline_percent" : "new_percent").real(100 * diff.value(entry, side).share);
        if (section.has_side[side])
          write_stream(json.key(side == 0 ? "baseline" : "new"), diff.side(side),
                       diff.value(entry, side).index, view);
      }
      json.end_object();
    }
    json.end_array();
  }
}

}  // namespace

void diff_streams(const DiffJob& job) {
  const ReportSettings& settings = job.settings;
  const ViewOptions view = settings.streams_view(recorded_by(job.events));
  job.require(view.table);
  const auto streams_of = [&](std::size_t side) {
    EvlistStreams found = must(create_streams(*job.profiles[side].evlist, settings.max_streams(), view));
    return std::move(found.evsels[job.events[side]->index()]);
  };
  const StreamDiff diff({streams_of(0), streams_of(1)});
  job.describe(diff);
  job.json != nullptr ? write(*job.json, diff, view) : print(job.out, diff, view);
}

}  // namespace PERFHIST_NAMESPACE::write
