#include "write/diff/subjects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "write/base/printable.hpp"

namespace PERFHIST_NAMESPACE::write {

void DiffJob::require(Table table) const {
  if (std::ranges::all_of(events, [&](const Evsel* event) { return has_table(*event, table); })) return;
  for (std::size_t side = 0; side < events.size(); ++side) {
    const Status status = create_hists(*events[side], {.sort = "", .view = {.table = table}}).status();
    if (!status.ok()) throw Failure(status.code(), profiles[side].name + ": " + status.message());
  }
}

void DiffJob::describe(const Diff& diff) const {
  if (json != nullptr) {
    json->key("unpaired").begin_array();
    for (std::uint32_t side = 1; side < events.size(); ++side) {
      json->begin_object();
      json->key("baseline_percent").real(100 * diff.unpaired(side).only_in_baseline);
      json->key("percent").real(100 * diff.unpaired(side).only_here);
      json->end_object();
    }
    json->end_array();
    return;
  }
  if (settings.quiet) return;
  constexpr std::array kScopes = {"", ", by cycles", ", among the streams listed"};
  append_printable(out.text() += "# Event '", events[0]->name());
  out.line("'\n#");
  for (std::uint32_t side = 0; side < events.size(); ++side) {
    append_printable(out.text() += fmt::format("#  [{}] ", side), profiles[side].name);
    out.line(side == 0 ? " (Baseline)"
                       : ": " + unpaired_text(diff.unpaired(side)) +
                             kScopes.at(static_cast<std::size_t>(settings.subject)));
  }
  out.line("#");
}

void print_diff(Output& out, const ReportSettings& settings, std::span<const ShownProfile> profiles,
                std::span<const EventSet> sets) {
  const auto compare =
      std::array{diff_entries, diff_blocks, diff_streams}[static_cast<std::size_t>(settings.subject)];
  if (!settings.json) {
    for (const EventSet& events : sets) compare({settings, profiles, events, out, nullptr});
    return;
  }
  Json json(out);
  json.begin_object();
  json.key("files").begin_array();
  for (const ShownProfile& profile : profiles) json.string(profile.name);
  json.end_array();
  json.key("truncated").boolean(std::ranges::any_of(profiles, &ShownProfile::is_truncated));
  json.key("lost_samples").integer(static_cast<std::int64_t>(lost_samples_of(profiles)));
  json.key("events").begin_array();
  for (const EventSet& events : sets) {
    json.begin_object();
    json.key("name").string(events[0]->name());
    const CommonUnit common(events);
    json.key("unit").string(common.unit);
    if (!common.exists) {
      json.key("units").begin_array();
      for (const Evsel* event : events) json.string(event->unit());
      json.end_array();
    }
    compare({settings, profiles, events, out, &json});
    json.end_object();
  }
  json.end_array();
  json.end_object();
  out.line();
}

}  // namespace PERFHIST_NAMESPACE::write
