#include <fmt/core.h>

#include "report/base/printable.hpp"
#include "report/diff/subjects.hpp"
#include "report/json/streams_json.hpp"
#include "report/model/comparison.hpp"
#include "report/text/names.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

using StreamDiff = Diff<EvselStreams>;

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
         std::array{diff.value(entry, 0).index != PH_NONE, diff.value(entry, 1).index != PH_NONE};
}

std::vector<std::string> lines_of(const EvselStreams& streams, std::uint32_t index,
                                  const ph_view_opts& view) {
  const ph_stream stream = streams.stream(index);
  const std::string cycles =
      view.table == PH_TABLE_HISTORIES ? fmt::format("cycles: {}, ", stream.cycles) : "";
  std::vector lines{fmt::format("{}hits: {:.2f}%", cycles, 100 * stream.share), std::string(26, '-')};
  for (std::uint32_t depth = 0; depth < stream.nr_frames; ++depth) {
    append_stream_frame(lines.emplace_back(), shown_by_name(streams.frame(index, depth)), view.frame_key);
  }
  return lines;
}

void print_item(Output& out, const StreamDiff& diff, std::uint32_t entry, const ph_view_opts& view) {
  constexpr std::size_t kWidth = 35;
  std::vector<std::vector<std::string>> sides;
  for (const std::uint32_t side : {0U, 1U}) {
    if (const std::uint32_t index = diff.value(entry, side).index; index != PH_NONE)
      sides.push_back(lines_of(diff.side(side), index, view));
  }
  std::string elsewhere;  // The path's share on the side that does not list it.
  for (const std::uint32_t side : {0U, 1U}) {
    if (const ph_diff_value value = diff.value(entry, side); value.index == PH_NONE && value.period != 0)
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

void print(Output& out, const StreamDiff& diff, const ph_view_opts& view) {
  for (const Section& section : kSections) {
    out.line(fmt::format("{}\n", section.title));
    for (std::uint32_t entry = 0, number = 0; entry < diff.size(); ++entry) {
      if (!is_in(section, diff, entry)) continue;
      out.line(fmt::format("{} {}:", section.item, ++number));
      print_item(out, diff, entry, view);
    }
  }
}

void write(Json& json, const StreamDiff& diff, const ph_view_opts& view) {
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
  const ph_view_opts view = settings.streams.opts(settings.hists.view, recorded_by(job.events));
  if (view.table == PH_TABLE_HISTORIES && !job.all_have(PH_EVSEL_BRANCHES)) job.require(PH_TABLE_HISTORIES);
  const EvlistStreams before(job.profiles[0].evlist, settings.streams.max_streams, view);
  const EvlistStreams after(job.profiles[1].evlist, settings.streams.max_streams, view);
  const StreamDiff diff({before.entry(job.events[0].index), after.entry(job.events[1].index)},
                        ph_evsel_streams__create_diff);
  job.describe(diff);
  job.json != nullptr ? write(*job.json, diff, view) : print(job.out, diff, view);
}

}  // namespace PERFHIST_NAMESPACE::report
