#include "write/text/streams_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "write/base/number_text.hpp"
#include "write/base/printable.hpp"
#include "write/text/names.hpp"

namespace PERFHIST_NAMESPACE::write {

void print_streams(Output& out, const EvselStreams& streams, const ViewOptions& view, bool headers,
                   ShortNames* names) {
  const Totals& totals = streams.totals;
  std::string& text = out.text();
  const bool is_history = view.table == Table::histories;
  if (headers) {
    append_event_header(text, streams.name,
                        unscaled(view.relative ? totals.visible : totals.all, totals.scale));
    out.line(fmt::format("# Streams: the hottest {} of {}, innermost frame first\n#", streams.streams.size(),
                         streams.nr_paths));
  }
  for (std::size_t number = 0; const Stream& stream : streams) {
    text += fmt::format("stream {}: ", ++number);
    append_percent(text, stream.weight().period, totals.base);
    text += fmt::format(", samples: {}, period: {}", unscaled(stream.weight().count, totals.scale),
                        unscaled(stream.weight().period, totals.scale));
    if (const std::int64_t period = unscaled(stream.weight().period, totals.scale);
        streams.unit == "nanoseconds" && period >= 1000)
      text += fmt::format(" ({})", period_text(period, streams.unit));
    out.line(is_history ? fmt::format(", cycles: {}", stream.cycles()) : "");
    for (std::uint32_t depth = 0; depth < stream.nr_frames(); ++depth) {
      const Frame frame = stream.frame(depth);
      text += "    ";
      append_stream_frame(text, frame, view.frame_key, names);
      if (is_history) append_branch_stats(text, stream.branch(depth));
      if (!frame.dso.empty()) {
        text += "  (";
        append_printable(text, frame.dso);
        text += ')';
      }
      out.line();
    }
    out.line();
  }
}

void print_folded(Output& out, const EvselStreams& streams, const ViewOptions& view) {
  std::string& text = out.text();
  for (const Stream& stream : streams) {
    for (std::uint32_t depth = stream.nr_frames(); depth-- > 0;) {
      const auto start = static_cast<std::ptrdiff_t>(text.size());
      append_stream_frame(text, stream.frame(depth), view.frame_key);
      std::replace(text.begin() + start, text.end(), ';', ':');  // Folded text cannot escape a semicolon.
      text += depth > 0 ? ';' : ' ';
    }
    append_integer(text, unscaled(stream.weight().period, streams.totals.scale));
    out.line();
  }
}

}  // namespace PERFHIST_NAMESPACE::write
