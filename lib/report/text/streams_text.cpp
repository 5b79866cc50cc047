#include "report/text/streams_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/base/numbers.hpp"
#include "report/base/printable.hpp"
#include "report/text/names.hpp"

namespace PERFHIST_NAMESPACE::report {

void print_streams(Output& out, const EvselStreams& streams, const ph_view_opts& view, bool headers) {
  const ph_evsel_streams_info info = streams.info();
  std::string& text = out.text();
  const bool relative = (view.flags & PH_VIEW_RELATIVE) != 0, is_history = view.table == PH_TABLE_HISTORIES;
  if (headers) {
    append_event_header(text, info.name, unscaled(relative ? info.visible_count : info.count, info.scale),
                        unscaled(relative ? info.visible_period : info.period, info.scale));
    out.line(fmt::format("# Streams: the hottest {} of {}, innermost frame first\n#", streams.nr_streams(),
                         info.nr_paths));
  }
  for (std::uint32_t index = 0; index < streams.nr_streams(); ++index) {
    const ph_stream stream = streams.stream(index);
    text += fmt::format("stream {}: ", index + 1);
    append_percent(text, stream.period, info.base);
    text += fmt::format(", samples: {}, period: {}", unscaled(stream.count, info.scale),
                        unscaled(stream.period, info.scale));
    out.line(is_history ? fmt::format(", cycles: {}", stream.cycles) : "");
    for (std::uint32_t depth = 0; depth < stream.nr_frames; ++depth) {
      const ph_frame frame = streams.frame(index, depth);
      text += "    ";
      append_stream_frame(text, frame, view.frame_key);
      if (is_history) append_branch_stats(text, streams.branch(index, depth));
      if (*frame.dso != '\0') {
        text += "  (";
        append_printable(text, frame.dso);
        text += ')';
      }
      out.line();
    }
    out.line();
  }
}

void print_folded(Output& out, const EvselStreams& streams, const ph_view_opts& view) {
  std::string& text = out.text();
  for (std::uint32_t index = 0; index < streams.nr_streams(); ++index) {
    const ph_stream stream = streams.stream(index);
    for (std::uint32_t depth = stream.nr_frames; depth-- > 0;) {
      const auto start = static_cast<std::ptrdiff_t>(text.size());
      append_stream_frame(text, streams.frame(index, depth), view.frame_key);
      std::replace(text.begin() + start, text.end(), ';', ':');  // Folded text cannot escape a semicolon.
      text += depth > 0 ? ';' : ' ';
    }
    append_integer(text, unscaled(stream.period, streams.info().scale));
    out.line();
  }
}

}  // namespace PERFHIST_NAMESPACE::report
