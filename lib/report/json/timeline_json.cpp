#include "report/json/timeline_json.hpp"

#include "report/json/profile_json.hpp"
#include "report/text/timeline_text.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

void write_time(Json& json, const char* name, std::uint64_t time) {
  json.key(name).integer(static_cast<std::int64_t>(std::min<std::uint64_t>(time, INT64_MAX)));
}

void write_thread_ids(Json& json, const auto& thread) {
  json.key("comm").string(thread.comm);
  json.key("pid").integer(thread.pid);
  json.key("tid").integer(thread.tid);
}

void write_timeline_thread(Json& json, const Timeline& timeline, const ph_timeline_thread& thread) {
  json.begin_object();
  write_thread_ids(json, thread);
  json.key("threads").integer(thread.nr_threads);
  for (std::size_t state = 0; const std::span<const std::int64_t> periods : timeline.periods(thread)) {
    json.key(kThreadStates[state++]).begin_array();
    for (const std::int64_t period : periods) json.integer(period);
    json.end_array();
  }
  json.end_object();
}

void write_spike(Json& json, const Timeline& timeline, std::uint32_t index, const Profile& profile,
                 const Event& event) {
  const ph_spike spike = timeline.spike(index);
  json.begin_object();
  write_time(json, "start", spike.start);
  write_time(json, "end", spike.end);
  write_thread_ids(json, spike);
  json.key("several_threads").boolean((spike.flags & PH_SPIKE_SEVERAL_THREADS) != 0);
  json.key("state").string(kThreadStates.at(spike.state));
  json.key("function").string(timeline.cause(index));
  json.key("period").integer(spike.period);
  json.key("usual_period").integer(spike.usual_period);
  json.key("command").string(diff_command_for(spike, profile, event));
  json.key("frames").begin_array();
  for (std::uint32_t at = 0; at < spike.nr_frames; ++at)
    write_frame(json, timeline.frame(index, at), PH_BY_FUNCTION);
  json.end_array();
  json.end_object();
}

}  // namespace

void print_timeline_json(Output& out, const Timeline& timeline, const Profile& profile, const Event& event) {
  const ph_timeline_info& info = timeline.info();
  Json json(out);
  begin_document(json, profile);
  json.key("event").string(event.info.name);
  json.key("unit").string(event.info.unit);
  write_time(json, "start", info.start);
  write_time(json, "end", info.end);
  write_time(json, "slice_length", info.slice_length);
  json.key("threads").begin_array();
  for (std::uint32_t index = 0; index < info.nr_threads; ++index)
    write_timeline_thread(json, timeline, timeline.thread(index));
  json.end_array();
  for (const bool is_at_edge : {false, true}) {
    json.key(is_at_edge ? "edges" : "spikes").begin_array();
    for (std::uint32_t index = 0; index < timeline.nr_spikes(); ++index) {
      if (((timeline.spike(index).flags & PH_SPIKE_AT_EDGE) != 0) == is_at_edge)
        write_spike(json, timeline, index, profile, event);
    }
    json.end_array();
  }
  json.end_object();
  out.line();
}

}  // namespace PERFHIST_NAMESPACE::report
