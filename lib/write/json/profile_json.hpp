// The parts that the JSON of every report shares. docs/command.md has the schema.
#pragma once
#include <functional>
#include <span>

#include "analysis/base/profile.hpp"
#include "perfhist/branch_stats.hpp"
#include "perfhist/hists.hpp"
#include "write/base/analysis.hpp"
#include "write/base/json.hpp"
#include "write/model/spikes.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Opens a document's object, with the members "truncated" and "lost_samples".
void begin_document(Json& json, const ShownProfile& profile);

/// Prints the whole document. `write_members` adds to an event's object, after its name and unit.
void print_events_json(Output& out, const ShownProfile& profile, std::span<Evsel* const> events,
                       const std::function<void(Json&, Evsel*)>& write_members);

/// Writes the members "samples", "period" and "percent".
void write_amount(Json& json, const Weight& weight, std::int64_t base, std::int64_t scale = 1);

/// `frame_key` is what the frame was compared by.
void write_frame(Json& json, const Frame& frame, FrameKey frame_key, const BranchStats& stats = {});

void write_thread_ids(Json& json, const auto& thread) {
  json.key("comm").string(thread.comm);
  json.key("pid").integer(thread.pid);
  json.key("tid").integer(thread.tid);
}

/// Writes the members of a `ThreadPart`, or those that a spike shares with one.
void write_thread_part(Json& json, const auto& part) {
  write_thread_ids(json, part);
  json.key("state").string(name_of(part.state));
  json.key("function").string(cause_of(part));
  json.key("period").integer(part.period);
  json.key("frames").begin_array();
  for (const Frame& frame : part.path) write_frame(json, frame, FrameKey::function);
  json.end_array();
}

/// Writes a `ThreadPart` as an object.
void write_thread(Json& json, const auto& part) {
  json.begin_object();
  write_thread_part(json, part);
  if (part.is_guess) json.key("guess").boolean(true);
  json.end_object();
}

/// Writes the member "keys".
void write_keys(Json& json, const Hists& hists, std::uint32_t entry, bool by_name);

/// Writes the members "parent", as an index into `shown`, and "level".
void write_place(Json& json, const HistPlace& place, std::span<const std::uint32_t> shown);

/// A value of a key of this `type`.
void write_key(Json& json, KeyType type, const HistKey& key);

}  // namespace PERFHIST_NAMESPACE::write
