#include "write/json/timeline_json.hpp"

#include "write/json/profile_json.hpp"
#include "write/text/spike_text.hpp"
#include "write/text/timeline_text.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

void write_time(Json& json, const char* name, std::uint64_t time) {
  json.key(name).integer(static_cast<std::int64_t>(std::min<std::uint64_t>(time, INT64_MAX)));
}

void write_timeline_thread(Json& json, const TimelineThread& thread) {
  json.begin_object();
  write_thread_ids(json, thread);
  json.key("threads").integer(thread.nr_threads);
  for (std::size_t state = 0; const std::span<const std::int64_t> periods : thread.periods) {
    json.key(kStateNames[state++]).begin_array();
    for (const std::int64_t period : periods) json.integer(period);
    json.end_array();
  }
  json.end_object();
}

void write_parts(Json& json, const char* name, const std::vector<ThreadPart>& threads) {
  json.key(name).begin_array();
  for (const ThreadPart& thread : threads) write_thread(json, thread);
  json.end_array();
}

void write_spike(Json& json, const Spike& spike, const ShownProfile& profile, Evsel* event) {
  json.begin_object();
  write_time(json, "start", spike.start);
  write_time(json, "end", spike.end);
  write_thread_part(json, spike);
  json.key("several_threads").boolean(spike.is_of_several_threads);
  json.key("usual_period").integer(spike.usual_period);
  json.key("periods").begin_object();
  for (std::size_t state = 0; const std::int64_t period : spike.periods)
    json.key(kStateNames[state++]).integer(period);
  json.end_object();
  json.key("command").string(diff_command_for(spike, profile, event));
  write_parts(json, "threads", spike.threads);
  if (const std::string text = chain_text(spike); !text.empty()) {
    json.key("cause").begin_object();
    json.key("text").string(text);
    write_parts(json, "wakers", spike.wakers);
    if (spike.ending) json.key("ending").string(kWakerNames.at(static_cast<std::size_t>(*spike.ending)));
    json.end_object();
  }
  json.end_object();
}

void write_growths(Json& json, const Timeline& timeline) {
  json.key("growths").begin_array();
  for (const Growth& growth : timeline.growths) {
    json.begin_object();
    json.key("first_level").integer(growth.first_level);
    json.key("last_level").integer(growth.last_level);
    write_time(json, "last_rise", growth.last_rise);
    json.key("frames").begin_array();
    for (const Frame& frame : growth.path) write_frame(json, frame, FrameKey::function);
    json.end_array();
    json.end_object();
  }
  json.end_array();
}

}  // namespace

void write_findings(Json& json, const Timeline& timeline, const ShownProfile& profile, Evsel* event) {
  if (timeline.is_of_levels) write_growths(json, timeline);
  for (const bool is_at_edge : {false, true}) {
    json.key(is_at_edge ? "edges" : "spikes").begin_array();
    for (const Spike& spike : find_spikes(timeline)) {
      if (spike.is_at_edge == is_at_edge) write_spike(json, spike, profile, event);
    }
    json.end_array();
  }
}

void print_timeline_json(Output& out, const Timeline& timeline, const ShownProfile& profile, Evsel* event) {
  Json json(out);
  begin_document(json, profile);
  json.key("event").string(event->name());
  json.key("unit").string(event->unit());
  write_time(json, "start", timeline.start);
  write_time(json, "end", timeline.end);
  write_time(json, "slice_length", timeline.slice_length);
  json.key("threads").begin_array();
  for (const TimelineThread& thread : timeline.threads) write_timeline_thread(json, thread);
  json.end_array();
  write_findings(json, timeline, profile, event);
  json.end_object();
  out.line();
}

}  // namespace PERFHIST_NAMESPACE::write
