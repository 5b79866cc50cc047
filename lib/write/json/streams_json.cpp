#include "write/json/streams_json.hpp"

#include "write/base/number_text.hpp"
#include "write/json/profile_json.hpp"

namespace PERFHIST_NAMESPACE::write {

void write_stream(Json& json, const EvselStreams& streams, std::uint32_t index, const ViewOptions& view) {
  const Stream& stream = streams.streams[index];
  json.begin_object();
  write_amount(json, stream.weight(), streams.totals.base, streams.totals.scale);
  if (view.table == Table::histories) json.key("cycles").integer(static_cast<std::int64_t>(stream.cycles()));
  json.key("frames").begin_array();
  for (std::uint32_t depth = 0; depth < stream.nr_frames(); ++depth) {
    write_frame(json, stream.frame(depth), view.frame_key, stream.branch(depth));
  }
  json.end_array();
  json.end_object();
}

void write_streams(Json& json, const EvselStreams& streams, const ViewOptions& view) {
  const Weight all = unscaled(streams.totals.all, streams.totals.scale);
  json.key("samples").integer(all.count);
  json.key("period").integer(all.period);
  json.key("paths").integer(static_cast<std::int64_t>(streams.nr_paths));
  json.key("streams").begin_array();
  for (std::uint32_t index = 0; index < streams.streams.size(); ++index) {
    write_stream(json, streams, index, view);
  }
  json.end_array();
}

}  // namespace PERFHIST_NAMESPACE::write
