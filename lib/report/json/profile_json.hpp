// The parts that the JSON of every report shares. docs/command.md has the schema.
#pragma once
#include <functional>
#include <span>

#include "report/base/handles.hpp"
#include "report/base/json.hpp"
#include "report/model/profile.hpp"

namespace PERFHIST_NAMESPACE::report {

/// Opens a document's object, with the members "truncated" and "lost_samples".
void begin_document(Json& json, const Profile& profile);

/// Prints the whole document. `write_members` adds to an event's object, after its name and unit.
void print_events_json(Output& out, const Profile& profile, std::span<const Event> events,
                       const std::function<void(Json&, const Event&)>& write_members);

/// Writes the members "samples", "period" and "percent".
void write_amount(Json& json, std::int64_t count, std::int64_t period, std::int64_t base,
                  std::uint32_t scale = 1);

/// `frame_key` is the enum ph_frame_key that the frame was compared by.
void write_frame(Json& json, const ph_frame& frame, std::uint32_t frame_key,
                 const ph_branch_stats& stats = {});

/// Writes the member "keys".
void write_keys(Json& json, const Hists& hists, std::uint32_t entry, bool by_name);

/// Writes the members "parent", as an index into `shown`, and "level".
void write_place(Json& json, const ph_hist_entry& place, std::span<const std::uint32_t> shown);

/// A value of a key whose enum ph_key_type is `type`.
void write_key(Json& json, std::uint32_t type, const ph_hist_key& key);

}  // namespace PERFHIST_NAMESPACE::report
