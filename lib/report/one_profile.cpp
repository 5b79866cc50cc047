#include "report/one_profile.hpp"

#include <fmt/core.h>

#include "report/json/blocks_json.hpp"
#include "report/json/hists_json.hpp"
#include "report/json/profile_json.hpp"
#include "report/json/streams_json.hpp"
#include "report/json/timeline_json.hpp"
#include "report/model/unresolved.hpp"
#include "report/text/blocks_text.hpp"
#include "report/text/hists_text.hpp"
#include "report/text/streams_text.hpp"
#include "report/text/timeline_text.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

TextStyle style_of(const ReportSettings& settings) {
  return {.separator = settings.separator, .headers = !settings.quiet, .jobs = settings.jobs};
}

void print_losses(Output& out, const Profile& profile) {
  out.line(fmt::format("#\n# Total Lost Samples: {}\n#", profile.lost_samples()));
}

void print_preamble(Output& out, const ReportSettings& settings, const Profile& profile) {
  if (settings.quiet || !settings.preamble) return;
  print_fixed_keys(out, settings.hists.view.filters);
  print_losses(out, profile);
}

}  // namespace

void report_entries(Output& out, const ReportSettings& settings, Profile& profile, const Warn& warn) {
  const HistsView view(settings.hists, report_traits(recorded_by(profile.shown_events())));
  const std::vector<Event> events = events_with(profile.shown_events(), view.table());
  // Each remedy costs a pass over all events, and more of them would only repeat these.
  int nr_warnings_left = 16;
  const auto warn_of_unresolved = [&](const Event& event, const Hists& hists) {
    if (nr_warnings_left == 0) return;
    if (const std::optional<std::string> warning = unresolved_warning(profile, event, view, hists)) {
      warn(*warning);
      --nr_warnings_left;
    }
  };
  if (settings.json) {
    return print_events_json(out, profile, events, [&](Json& json, const Event& event) {
      const Hists hists = view.create_hists(event.evsel);
      write_hists(json, hists, view);
      warn_of_unresolved(event, hists);
    });
  }
  const std::vector<std::vector<Event>> tables =
      tables_of(profile.evlist, events, profile.chosen_event ? false : settings.group);
  if (tables.empty() && profile.lost_samples() != 0) print_preamble(out, settings, profile);
  for (const std::vector<Event>& members : tables) {
    const Listing listing(view, members, settings.group_order);
    if (&members == &tables.front()) print_preamble(out, settings, profile);
    print_hists(out, listing, view, style_of(settings));
    warn_of_unresolved(members[0], listing.hists());
  }
}

void report_blocks(Output& out, const ReportSettings& settings, const Profile& profile) {
  const ph_view_opts view = settings.hists.view.opts(PH_BY_ADDRESS);
  const std::vector<Event> events = events_with(profile.shown_events(), PH_TABLE_BLOCKS);
  if (settings.json) {
    return print_events_json(out, profile, events, [&](Json& json, const Event& event) {
      write_blocks(json, BlockHists(event.evsel, view), settings.hists.percent_limit);
    });
  }
  for (const Event& event : events) {
    const BlockHists blocks(event.evsel, view);
    if (&event == &events.front()) print_preamble(out, settings, profile);
    print_blocks(out, event.info, blocks, settings.hists.percent_limit, style_of(settings));
  }
}

void report_streams(Output& out, const ReportSettings& settings, Profile& profile) {
  const ph_view_opts view = settings.streams.opts(settings.hists.view, recorded_by(profile.shown_events()));
  const std::vector<Event> events = events_with(profile.shown_events(), view.table);
  const EvlistStreams found(profile.evlist, settings.streams.max_streams, view);
  if (settings.json) {
    return print_events_json(out, profile, events, [&](Json& json, const Event& event) {
      write_streams(json, found.entry(event.index), view);
    });
  }
  const bool is_folded = settings.hists.callchain.mode == CallchainSettings::Mode::kFolded;
  if (!is_folded && !settings.quiet && settings.preamble && profile.lost_samples() != 0)
    print_losses(out, profile);
  for (const Event& event : events) {
    const EvselStreams streams = found.entry(event.index);
    is_folded ? print_folded(out, streams, view) : print_streams(out, streams, view, !settings.quiet);
  }
}

void report_timeline(Output& out, const ReportSettings& settings, ph_timeline_opts opts,
                     const Profile& profile) {
  const Event* shown = &profile.event_named(profile.chosen_event);
  const ph_view_opts view = settings.hists.view.opts(PH_BY_FUNCTION, recorded_by(profile.shown_events()));
  opts.sz = sizeof opts;
  opts.view = &view;
  // A filter, such as one of a tracepoint's field, may leave samples only of another event.
  for (const Event& other : profile.events) {
    if (profile.chosen_event || view.nr_filters == 0) break;
    if (Hists(shown->evsel, {.sz = sizeof(ph_hists_opts), .sort = "", .view = &view}).info().visible_count !=
        0)
      break;
    shown = &other;
  }
  const Event& event = *shown;
  const Timeline timeline(event.evsel, opts);
  timeline.nr_spikes();  // If the search fails, nothing has been printed.
  if (settings.json) return print_timeline_json(out, timeline, profile, event);
  if (!settings.quiet && profile.lost_samples() != 0) print_losses(out, profile);
  print_timeline(out, timeline, profile, event, !settings.quiet);
}

}  // namespace PERFHIST_NAMESPACE::report
