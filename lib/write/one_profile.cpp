#include "write/one_profile.hpp"

#include <fmt/core.h>

#include "write/json/blocks_json.hpp"
#include "write/json/hists_json.hpp"
#include "write/json/profile_json.hpp"
#include "write/json/requests_json.hpp"
#include "write/json/streams_json.hpp"
#include "write/json/timeline_json.hpp"
#include "write/model/unresolved.hpp"
#include "write/text/blocks_text.hpp"
#include "write/text/hists_text.hpp"
#include "write/text/requests_text.hpp"
#include "write/text/streams_text.hpp"
#include "write/text/timeline_text.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

void print_losses(Output& out, const ShownProfile& profile) {
  out.line(fmt::format("#\n# Total Lost Samples: {}\n#", profile.lost_samples()));
}

void print_preamble(Output& out, const ReportSettings& settings, const ShownProfile& profile) {
  if (settings.quiet || !settings.preamble) return;
  print_fixed_keys(out, settings.view);
  print_losses(out, profile);
}

}  // namespace

void report_entries(Output& out, const ReportSettings& settings, const ShownProfile& profile) {
  const HistsView view(settings, recorded_by(profile.shown_events()).for_table());
  const Events events = events_with(profile.shown_events(), view.table());
  // Each remedy costs a pass over all events, and more of them would only repeat these.
  int nr_warnings_left = 16;
  const auto warn_of_unresolved = [&](Evsel* event, const Hists& hists) {
    if (nr_warnings_left == 0) return;
    if (const std::optional<std::string> warning = unresolved_warning(profile, event, view, hists)) {
      settings.warn(*warning);
      --nr_warnings_left;
    }
  };
  if (settings.json) {
    return print_events_json(out, profile, events, [&](Json& json, Evsel* event) {
      const Hists hists = view.create_hists(*event);
      write_hists(json, hists, view);
      warn_of_unresolved(event, hists);
    });
  }
  const std::vector<Events> tables =
      tables_of(*profile.evlist, events, profile.event ? false : settings.group);
  if (tables.empty() && profile.lost_samples() != 0) print_preamble(out, settings, profile);
  for (const Events& members : tables) {
    const Listing listing(view, members);
    if (&members == &tables.front()) print_preamble(out, settings, profile);
    print_hists(out, listing, view);
    warn_of_unresolved(members[0], listing.hists());
  }
}

void report_blocks(Output& out, const ReportSettings& settings, const ShownProfile& profile) {
  const ViewOptions view = view_by(settings.view, FrameKey::address);
  const Events events = events_with(profile.shown_events(), Table::blocks);
  if (settings.json) {
    return print_events_json(out, profile, events, [&](Json& json, Evsel* event) {
      write_blocks(json, must(create_block_hists(*event, view)), settings.percent_limit);
    });
  }
  for (Evsel* event : events) {
    const BlockHists blocks = must(create_block_hists(*event, view));
    if (event == events.front()) print_preamble(out, settings, profile);
    print_blocks(out, *event, blocks, settings);
  }
}

void report_streams(Output& out, const ReportSettings& settings, const ShownProfile& profile) {
  const ViewOptions view = settings.streams_view(recorded_by(profile.shown_events()));
  const Events events = events_with(profile.shown_events(), view.table);
  const EvlistStreams found = must(create_streams(*profile.evlist, settings.max_streams(), view));
  if (settings.json) {
    return print_events_json(out, profile, events, [&](Json& json, Evsel* event) {
      write_streams(json, found.evsels[event->index()], view);
    });
  }
  const bool is_folded = settings.callchain.layout == Layout::folded;
  if (!is_folded && !settings.quiet && settings.preamble && profile.lost_samples() != 0)
    print_losses(out, profile);
  for (Evsel* event : events) {
    const EvselStreams& streams = found.evsels[event->index()];
    is_folded ? print_folded(out, streams, view)
              : print_streams(out, streams, view, !settings.quiet, settings.callchain.names.get());
  }
}

void report_timeline(Output& out, const ReportSettings& settings, const ShownProfile& profile) {
  Evsel* event = profile.event_named(profile.event);
  TimelineOptions options = settings.timeline;
  options.view = view_by(settings.view, FrameKey::function, recorded_by(profile.shown_events()).is_unwound);
  // A filter, such as one of a tracepoint's field, may leave samples only of another event.
  for (Evsel* other : profile.events) {
    if (profile.event || options.view.filters.empty()) break;
    if (must(create_hists(*event, {.sort = "", .view = options.view})).totals().visible.count != 0) break;
    event = other;
  }
  const Timeline timeline = must(create_timeline(*event, options));
  find_spikes(timeline);  // If the search runs out of memory, nothing has been printed.
  if (settings.json) return print_timeline_json(out, timeline, profile, event);
  if (!settings.quiet && profile.lost_samples() != 0) print_losses(out, profile);
  print_timeline(out, timeline, profile, event, !settings.quiet);
}

void report_requests(Output& out, const ReportSettings& settings, const ShownProfile& profile) {
  constexpr std::uint32_t kNamesInText = 20;
  RequestsOptions options = settings.requests.value_or(RequestsOptions());
  options.view = view_by(settings.view, FrameKey::function, recorded_by(profile.shown_events()).is_unwound);
  options.event = profile.event;
  const Requests requests = must(create_requests(*profile.evlist, options));
  if (requests.groups.empty())
    settings.warn(options.name || !options.view.filters.empty() ? "no request is left after the filters"
                                                                : profile.name + " has no spans");
  if (settings.json)
    return print_requests_json(out, requests, profile, settings.max_entries.value_or(UINT32_MAX));
  if (!settings.quiet && profile.lost_samples() != 0) print_losses(out, profile);
  print_requests(out, requests, options, settings.max_entries.value_or(kNamesInText), !settings.quiet);
}

}  // namespace PERFHIST_NAMESPACE::write
