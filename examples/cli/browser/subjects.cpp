#include "browser/subjects.hpp"

#include <sstream>

#include "base/errors.hpp"
#include "report/model/pairing.hpp"
#include "report/text/annotation_text.hpp"

namespace cli {

namespace {

std::vector<std::vector<Event>> tables_to_browse(const ReportSettings& settings, Evlist& evlist,
                                                 const Choices& choices) {
  const std::vector<Event> events = events_of(evlist);
  const std::uint32_t table = HistsView(settings.hists, report_traits(recorded_by(events))).table();
  return tables_of(evlist, events_with(events, table), choices.streams ? false : settings.group);
}

std::vector<std::string> annotation_lines(const ViewSettings& view, const Event& event, const char* name) {
  const AnnotationSnapshot annotation(event.evsel, {.function = name}, view.opts(PH_BY_FUNCTION));
  std::string text;
  for (const AnnotatedCode& function : annotation.functions)
    text += listing_of(function, annotation.info, !function.instructions.empty()) + '\n';
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace

Browsed evlist_subject(ReportSettings& settings, const std::function<Evlist&()>& evlist) {
  const auto open = [&settings, evlist](const Choices& choices) {
    const std::uint32_t recorded = report_traits(recorded_by(events_of(evlist())));
    const std::vector<std::vector<Event>> tables = tables_to_browse(settings, evlist(), choices);
    if (tables.empty()) return Opened{nullptr, 0, recorded};
    const std::vector<Event>& members = tables[choices.table % tables.size()];
    return Opened{choices.streams ? streams_outline(settings.hists, evlist(), members[0])
                                  : hists_outline(settings.hists, members, recorded, settings.group_order),
                  tables.size(), recorded};
  };
  const auto annotate = [&settings, evlist](const Choices& choices, const char* function) {
    const std::vector<std::vector<Event>> tables = tables_to_browse(settings, evlist(), choices);
    if (tables.empty()) return std::vector<std::string>();
    return annotation_lines(settings.hists.view, tables[choices.table % tables.size()][0], function);
  };
  return {settings.hists, open, annotate};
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
