#include <fmt/core.h>

#include <cmath>
#include <perfhist/streams.hpp>
#include <perfhist/text.hpp>

#include "browser/outline.hpp"

namespace cli {
namespace {

class StreamsOutline : public Outline {
 public:
  StreamsOutline(EvselStreams found, FrameKey frame_key, const ReportOptions& options)
      : found_(std::move(found)),
        frame_key_(frame_key),
        percent_limit_(options.percent_limit),
        name_width_(options.name_width) {}

  std::string title() const override {
    return outline_title(found_.name, unscaled(found_.totals.visible, found_.totals.scale), found_.unit);
  }

  std::string header() const override {
    return fmt::format("     Share   Samples  The hottest {} of {} streams, innermost frame first",
                       found_.streams.size(), found_.nr_paths);
  }

  std::vector<std::size_t> column_starts() const override { return {0, 10, 20}; }

  std::vector<Line> children(const Line* parent) override {
    std::vector<Line> lines;
    for (std::uint32_t depth = 0; parent != nullptr && depth < found_.streams[parent->entry].nr_frames();
         ++depth)
      lines.push_back({.id = parent->id + depth + 1, .entry = parent->entry, .frame = depth});
    for (std::uint32_t index = 0; parent == nullptr && index < found_.streams.size(); ++index) {
      const Stream& stream = found_.streams[index];
      if (std::abs(percent_of(stream)) < percent_limit_) break;
      LineId id = 0;
      for (const Frame& frame : stream) id = line_id(line_id(id, frame.dso), to_text(frame, frame_key_));
      lines.push_back(
          {.id = id, .entry = index, .opens = Line::Opens::kWithAll, .percent = percent_of(stream)});
    }
    return lines;
  }

  std::string text(const Line& line, char mark) const override {
    constexpr std::size_t kLongestSummary = 1000;
    const Stream& stream = found_.streams[line.entry];
    if (line.frame != kNone) {
      const Frame frame = stream.frame(line.frame);
      return fmt::format("{:24}{}  ({})", "", text_of(frame), printable(frame.dso));
    }
    std::string summary;
    for (std::uint32_t depth = 0; depth < stream.nr_frames() && summary.size() < kLongestSummary; ++depth)
      summary.append(depth > 0 ? " < " : "").append(text_of(stream.frame(depth)));
    return fmt::format("{} {:7.2f}% {:9}  {}", mark, percent_of(stream),
                       unscaled(stream.weight().count, found_.totals.scale), summary);
  }

  std::optional<std::string_view> dso(const Line& line) const override {
    return found_.streams[line.entry].frame(line.frame != kNone ? line.frame : 0).dso;
  }

 private:
  std::string text_of(Frame frame) const {
    const std::string name =
        name_width_ != 0 ? short_name(frame.function, name_width_) : std::string(frame.function);
    frame.function = name;
    return to_text(frame, frame_key_);
  }
  double percent_of(const Stream& stream) const { return 100 * found_.totals.share(stream.weight().period); }

  EvselStreams found_;
  FrameKey frame_key_;
  double percent_limit_;
  std::uint32_t name_width_;
};

}  // namespace

std::unique_ptr<Outline> streams_outline(Evlist& evlist, const Evsel& event, const ViewOptions& view,
                                         const ReportOptions& options) {
  constexpr std::size_t kMostStreams = 200;
  EvlistStreams all = take(create_streams(evlist, kMostStreams, view));
  return std::make_unique<StreamsOutline>(std::move(all.evsels[event.index()]), view.frame_key, options);
}

}  // namespace cli
