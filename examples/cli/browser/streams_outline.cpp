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

  std::vector<Line> lines(const Folds& folds) override {
    constexpr std::size_t kLongestSummary = 1000;
    std::vector<Line> lines;
    for (std::uint32_t index = 0; index < streams_.nr_streams(); ++index) {
      const ph_stream stream = streams_.stream(index);
      if (std::abs(100 * stream.share) < percent_limit_) break;
      LineId id = 0;
      std::string summary;
      for (std::uint32_t depth = 0; depth < stream.nr_frames; ++depth) {
        const std::string name = name_of(index, depth);
        id = line_id(line_id(id, streams_.frame(index, depth).dso), name);
        if (summary.size() < kLongestSummary) summary.append(depth > 0 ? " < " : "").append(name);
      }
      const bool is_open = folds.of(id, folds.top()) != Fold::kClosed;
      lines.push_back({id, 0, index, true, is_open, 100 * stream.share,
                       fmt::format("{} {:7.2f}% {:9}  {}", is_open ? '-' : '+', 100 * stream.share,
                                   unscaled(stream.count, info_.scale), summary),
                       streams_.frame(index, 0).dso});
      for (std::uint32_t depth = 0; is_open && depth < stream.nr_frames; ++depth) {
        Line line{
            .id = id + depth + 1, .parent = id, .entry = index, .dso = streams_.frame(index, depth).dso};
        append_printable(line.text = fmt::format("{:24}{}  (", "", name_of(index, depth)), line.dso);
        line.text += ')';
        lines.push_back(std::move(line));
      }
    }
    return lines;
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
