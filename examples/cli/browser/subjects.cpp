#include "browser/subjects.hpp"

#include "base/errors.hpp"
#include "report/model/pairing.hpp"

namespace cli {

Browsed evlist_subject(ReportSettings& settings, std::function<Evlist&()> evlist) {
  return {settings.hists, [&settings, evlist = std::move(evlist)](const Choices& choices) {
            const std::vector<Event> events = events_of(evlist());
            const std::uint32_t recorded = report_traits(recorded_by(events));
            const std::vector<std::vector<Event>> tables =
                tables_of(evlist(), events_with(events, HistsView(settings.hists, recorded).table()),
                          choices.streams ? false : settings.group);
            if (tables.empty()) return Opened{nullptr, 0, recorded};
            const std::vector<Event>& members = tables[choices.table % tables.size()];
            return Opened{choices.streams
                              ? streams_outline(settings.hists, evlist(), members[0])
                              : hists_outline(settings.hists, members, recorded, settings.group_order),
                          tables.size(), recorded};
          }};
}

Browsed diff_subject(ReportSettings& settings, std::span<const Profile> profiles, const Warn& warn) {
  const std::vector<EventSet> sets = pair_events(profiles, warn);
  pair_frames(settings.hists.view, sets[0]);
  return {settings.hists, [&settings, profiles, sets](const Choices& choices) {
            if (choices.streams) throw UsageError("to compare hot streams, run diff --stream");
            const EventSet& events = sets[choices.table % sets.size()];
            std::uint32_t recorded = PH_EVSEL_CALLCHAINS;
            for (const Event& event : events) recorded &= event.info.flags;
            // Unlike text, the browser has trees wherever it can, since they start closed.
            CallchainSettings& callchain = settings.hists.callchain;
            if (!callchain.requested)
              callchain.mode =
                  recorded != 0 ? CallchainSettings::Mode::kGraph : CallchainSettings::Mode::kNone;
            return Opened{diff_outline(settings, profiles, events), sets.size(), recorded};
          }};
}

}  // namespace cli
