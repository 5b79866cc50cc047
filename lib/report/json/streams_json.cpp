#include "report/json/streams_json.hpp"

#include "report/base/numbers.hpp"
#include "report/json/profile_json.hpp"

namespace PERFHIST_NAMESPACE::report {

void write_stream(Json& json, const EvselStreams& streams, std::uint32_t index, const ph_view_opts& view) {
  const ph_stream stream = streams.stream(index);
  json.begin_object();
  write_amount(json, stream.count, stream.period, streams.info().base, streams.info().scale);
  if (view.table == PH_TABLE_HISTORIES) json.key("cycles").integer(static_cast<std::int64_t>(stream.cycles));
  json.key("frames").begin_array();
  for (std::uint32_t depth = 0; depth < stream.nr_frames; ++depth) {
    write_frame(json, streams.frame(index, depth), view.frame_key, streams.branch(index, depth));
  }
  json.end_array();
  json.end_object();
}

void write_streams(Json& json, const EvselStreams& streams, const ph_view_opts& view) {
  const ph_evsel_streams_info info = streams.info();
  json.key("samples").integer(unscaled(info.count, info.scale));
  json.key("period").integer(unscaled(info.period, info.scale));
  json.key("paths").integer(static_cast<std::int64_t>(info.nr_paths));
  json.key("streams").begin_array();
  for (std::uint32_t index = 0; index < streams.nr_streams(); ++index) {
    write_stream(json, streams, index, view);
  }
  json.end_array();
}

}  // namespace PERFHIST_NAMESPACE::report
