#include "browser/subjects.hpp"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <perfhist/annotation.hpp>
#include <perfhist/text.hpp>

#include "model/settings.hpp"

namespace cli {
namespace {

/// The tables that the choices give, and which of them is chosen.
struct Listed {
  Listed(std::span<const Profile> profiles, WriteOptions options, const Choices& choices) {
    if (choices.streams) options.report.group = false;
    tables = take(list_tables(profiles, options));
    if ((tables->style().key_needs & dimension::time & ~profiles[0].evlist->kept()) != 0)
      throw UsageError("to sort by time, start with -s time");
    if (tables->size() > 0) events = tables->events(chosen = choices.table % tables->size());
  }

  std::unique_ptr<ReportTables> tables;
  std::size_t chosen = 0;
  std::span<Evsel* const> events;  ///< Empty if there are no samples.
};

std::vector<std::string> annotation_lines(const ViewOptions& view, Evsel& event, std::string_view name) {
  const Annotation annotation = take(create_annotation(event, {.view = view, .function = std::string(name)}));
  std::vector<std::string> lines;
  for (const AnnotatedFunction& function : annotation.functions) {
    // A listing ends in a newline, so an empty line follows each.
    for (const auto line : absl::StrSplit(to_text(function, annotation.totals), '\n'))
      lines.emplace_back(line);
  }
  return lines;
}

std::unique_ptr<Outline> streams_of(const Listed& listed, Evlist& evlist, const WriteOptions& options) {
  const CallGraphOptions& call_graph = listed.tables->style().call_graph;
  ViewOptions view = options.view;
  view.frame_key = call_graph.frame_key.value_or(view.frame_key);
  view.table = call_graph.branches ? Table::histories : Table::samples;
  show_inlines_if_unwound(view, listed.events);
  return streams_outline(evlist, *listed.events[0], view, options.report);
}

}  // namespace

Browsed evlist_subject(WriteOptions& options, const std::function<Evlist&()>& evlist) {
  const auto open = [&options, evlist](const Choices& choices) {
    const Profile profile{&evlist()};
    const Listed listed({&profile, 1}, options, choices);
    const ReportTables& tables = *listed.tables;
    return Opened{listed.events.empty() ? nullptr
                  : choices.streams     ? streams_of(listed, *profile.evlist, options)
                                    : table_outline(take(tables.create_table(listed.chosen)), {&profile, 1}),
                  tables.size(), tables.has_callchains(), tables.style()};
  };
  const auto annotate = [&options, evlist](const Choices& choices, std::string_view function) {
    const Profile profile{&evlist()};
    const Listed listed({&profile, 1}, options, choices);
    return listed.events.empty() ? std::vector<std::string>()
                                 : annotation_lines(options.view, *listed.events[0], function);
  };
  return {options, open, annotate};
}

Browsed diff_subject(WriteOptions& options, const std::vector<Profile>& profiles) {
  take(list_tables(profiles, options));
  options.report.warn = [](std::string_view) {};  // Each snapshot would repeat what that has said.
  return {options, [&options, profiles](const Choices& choices) {
            const Listed listed(profiles, options, choices);
            if (choices.streams) throw UsageError("to compare hot streams, run diff --stream");
            const ReportTables& tables = *listed.tables;
            return Opened{table_outline(take(tables.create_table(listed.chosen)), profiles), tables.size(),
                          std::ranges::all_of(listed.events, &Evsel::has_callchains), tables.style()};
          }};
}

}  // namespace cli
