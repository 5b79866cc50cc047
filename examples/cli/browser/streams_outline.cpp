#include <fmt/core.h>

#include "browser/outline.hpp"
#include "report/base/numbers.hpp"
#include "report/base/printable.hpp"
#include "report/text/names.hpp"

namespace cli {
namespace {

class StreamsOutline : public Outline {
 public:
  StreamsOutline(const HistsSettings& settings, Evlist& evlist, const Event& event)
      : view_(settings.view.opts(settings.callchain.key(), event.info.flags,
                                 settings.callchain.branches ? PH_TABLE_HISTORIES : PH_TABLE_SAMPLES)),
        owner_(evlist, kMostStreams, view_),
        streams_(owner_.entry(event.index)),
        info_(streams_.info()),
        percent_limit_(settings.percent_limit) {}

  std::string title() const override {
    return outline_title(info_.name, unscaled(info_.visible_count, info_.scale),
                         unscaled(info_.visible_period, info_.scale));
  }

  std::string header() const override {
    return fmt::format("     Share   Samples  The hottest {} of {} streams, innermost frame first",
                       streams_.nr_streams(), info_.nr_paths);
  }

  std::vector<std::size_t> column_starts() const override { return {0, 10, 20}; }

  std::vector<Line> children(const Line* parent) override {
    std::vector<Line> lines;
    for (std::uint32_t depth = 0; parent != nullptr && depth < streams_.stream(parent->entry).nr_frames;
         ++depth)
      lines.push_back({.id = parent->id + depth + 1, .entry = parent->entry, .frame = depth});
    for (std::uint32_t index = 0; parent == nullptr && index < streams_.nr_streams(); ++index) {
      const ph_stream stream = streams_.stream(index);
      if (std::abs(100 * stream.share) < percent_limit_) break;
      LineId id = 0;
      for (std::uint32_t depth = 0; depth < stream.nr_frames; ++depth)
        id = line_id(line_id(id, streams_.frame(index, depth).dso), name_of(index, depth));
      lines.push_back(
          {.id = id, .entry = index, .opens = Line::Opens::kWithAll, .percent = 100 * stream.share});
    }
    return lines;
  }

  std::string text(const Line& line, char mark) const override {
    constexpr std::size_t kLongestSummary = 1000;
    if (line.frame != PH_NONE)
      return fmt::format("{:24}{}  ({})", "", name_of(line.entry, line.frame), printable(dso(line)));
    const ph_stream stream = streams_.stream(line.entry);
    std::string summary;
    for (std::uint32_t depth = 0; depth < stream.nr_frames && summary.size() < kLongestSummary; ++depth)
      summary.append(depth > 0 ? " < " : "").append(name_of(line.entry, depth));
    return fmt::format("{} {:7.2f}% {:9}  {}", mark, 100 * stream.share, unscaled(stream.count, info_.scale),
                       summary);
  }

  const char* dso(const Line& line) const override {
    return streams_.frame(line.entry, line.frame != PH_NONE ? line.frame : 0).dso;
  }

 private:
  static constexpr std::uint32_t kMostStreams = 200;

  std::string name_of(std::uint32_t stream, std::uint32_t depth) const {
    std::string name;
    append_stream_frame(name, streams_.frame(stream, depth), view_.frame_key);
    return name;
  }

  ph_view_opts view_;
  EvlistStreams owner_;
  EvselStreams streams_;
  ph_evsel_streams_info info_;
  double percent_limit_;
};

}  // namespace

std::unique_ptr<Outline> streams_outline(const HistsSettings& settings, Evlist& evlist, const Event& event) {
  return std::make_unique<StreamsOutline>(settings, evlist, event);
}

}  // namespace cli
