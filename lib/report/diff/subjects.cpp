#include "report/diff/subjects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "report/base/printable.hpp"

namespace PERFHIST_NAMESPACE::report {

bool DiffJob::all_have(std::uint32_t flag) const {
  return std::ranges::all_of(events, [&](const Event& event) { return (event.info.flags & flag) != 0; });
}

void DiffJob::require(std::uint32_t table) const {
  const ph_view_opts view{.sz = sizeof view, .table = table};
  const ph_hists_opts opts{.sz = sizeof opts, .sort = "", .view = &view};
  for (std::size_t side = 0; side < events.size(); ++side) {
    try {
      const Hists probe(events[side].evsel, opts);
    } catch (const Failure& error) {
      throw Failure(error.code, profiles[side].name + ": " + error.what());
    }
  }
}

void DiffJob::describe_sides(const std::function<ph_diff_side(std::uint32_t side)>& unpaired) const {
  if (json != nullptr) {
    json->key("unpaired").begin_array();
    for (std::uint32_t side = 1; side < events.size(); ++side) {
      json->begin_object();
      json->key("baseline_percent").real(100 * unpaired(side).only_in_baseline);
      json->key("percent").real(100 * unpaired(side).only_here);
      json->end_object();
    }
    json->end_array();
    return;
  }
  if (settings.quiet) return;
  constexpr std::array kScopes = {"", ", by cycles", ", among the streams listed"};
  append_printable(out.text() += "# Event '", events[0].info.name);
  out.line("'\n#");
  for (std::uint32_t side = 0; side < events.size(); ++side) {
    append_printable(out.text() += fmt::format("#  [{}] ", side), profiles[side].name);
    out.line(side == 0 ? " (Baseline)"
                       : ": " + unpaired_text(unpaired(side)) +
                             kScopes.at(static_cast<std::size_t>(settings.subject)));
  }
  out.line("#");
}

void print_diff(Output& out, const ReportSettings& settings, std::span<Profile> profiles,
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
  for (const Profile& profile : profiles) json.string(profile.name);
  json.end_array();
  json.key("truncated").boolean(std::ranges::any_of(profiles, &Profile::is_truncated));
  json.key("lost_samples").integer(static_cast<std::int64_t>(lost_samples_of(profiles)));
  json.key("events").begin_array();
  for (const EventSet& events : sets) {
    json.begin_object();
    json.key("name").string(events[0].info.name);
    json.key("unit").string(events[0].info.unit);
    compare({settings, profiles, events, out, &json});
    json.end_object();
  }
  json.end_array();
  json.end_object();
  out.line();
}

}  // namespace PERFHIST_NAMESPACE::report
