#include "write/summary/summary_report.hpp"

#include <algorithm>

#include "write/json/profile_json.hpp"
#include "write/json/timeline_json.hpp"
#include "write/summary/doubts.hpp"
#include "write/summary/summary_text.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

void write_texts(Json& json, const char* name, const std::vector<std::string>& texts) {
  json.key(name).begin_array();
  for (const std::string& text : texts) text.empty() ? json.null() : json.string(text);
  json.end_array();
}

void write_hotspots(Json& json, const char* name, const std::vector<Hotspot>& spots, std::int64_t base,
                    std::int64_t scale) {
  json.key(name).begin_array();
  for (const Hotspot& spot : spots) {
    json.begin_object();
    json.key("function").string(spot.function);
    json.key("dso").string(spot.dso);
    json.key("inlined").boolean(spot.is_inlined);
    json.key("comm").string(spot.comm);
    for (const auto& [member, period] :
         {std::pair("period", spot.charged), {"self", spot.self}, {"total", spot.total}}) {
      json.key(member).integer(unscaled(period, scale));
      json.key(member + std::string("_percent")).real(percent_of(period, base));
    }
    spot.line != 0 ? json.key("file").string(spot.file) : json.key("file").null();
    json.key("line").integer(spot.line);
    write_texts(json, "way", spot.way);
    json.end_object();
  }
  json.end_array();
}

void write_named_amounts(Json& json, const char* name, const std::vector<NamedAmount>& amounts,
                         std::size_t most, std::int64_t scale) {
  json.key(name).begin_array();
  for (const NamedAmount& each : std::span(amounts).first(std::min(most, amounts.size()))) {
    json.begin_object();
    json.key("name").string(each.name);
    json.key("period").integer(unscaled(each.amount, scale));
    json.end_object();
  }
  json.end_array();
}

void print_summary_json(Output& out, const Summary& summary, const ShownProfile& profile,
                        std::size_t max_listed) {
  const std::int64_t scale = summary.event->scale();
  Json json(out);
  begin_document(json, profile);
  json.key("event").string(summary.event->name());
  json.key("unit").string(summary.event->unit());
  summary.elapsed != 0 ? json.key("elapsed").integer(static_cast<std::int64_t>(summary.elapsed))
                       : json.key("elapsed").null();
  json.key("samples").integer(unscaled(summary.running.count, scale));
  json.key("period").integer(unscaled(summary.running.period, scale));
  for (std::size_t state = 0; state < kStateNames.size(); ++state)
    summary.is_wall ? json.key(kStateNames[state]).integer(unscaled(summary.by_state[state], scale))
                    : json.key(kStateNames[state]).null();
  write_texts(json, "doubts", doubts_about(summary, profile));
  write_hotspots(json, "own", summary.hot.own, summary.hot.base, scale);
  write_hotspots(json, "functions", summary.hot.by_self, summary.hot.base, scale);
  write_hotspots(json, "waits", summary.waits.own.empty() ? summary.waits.by_self : summary.waits.own,
                 summary.waits.base, scale);
  std::int64_t rest = summary.running.period;
  for (const Hotspot& spot : summary.hot.by_self) rest -= spot.self;
  json.key("left_out_percent").real(percent_of(rest, summary.hot.base));
  write_named_amounts(json, "commands", summary.commands, max_listed, scale);
  write_named_amounts(json, "objects", summary.objects, max_listed, scale);
  write_named_amounts(json, "critical_path", summary.path, max_listed, scale);
  if (summary.timeline) write_findings(json, *summary.timeline, profile, summary.event);
  write_texts(json, "next", next_commands(summary, profile));
  json.end_object();
  out.line();
}

}  // namespace

void report_summary(Output& out, const ReportSettings& settings, const ShownProfile& profile) {
  constexpr std::size_t kLeastBytes = 256, kBytesForAFunction = 400, kMostListed = 200;
  if (settings.max_bytes < kLeastBytes) throw UsageError("a summary needs at least 256 bytes");
  const std::size_t max_listed =
      std::clamp<std::size_t>(settings.max_bytes / kBytesForAFunction, 3, kMostListed);
  // Wall time shows what the other events do, and the waits too.
  const auto wall = std::ranges::find_if(profile.events, &Evsel::has_spans);
  Evsel* const event = !profile.event && wall != profile.events.end() && (*wall)->name() == "wall"
                           ? *wall
                           : profile.event_named(profile.event);
  const Summary summary = summarize(*profile.evlist, *event, settings.view, max_listed);
  settings.json ? print_summary_json(out, summary, profile, max_listed)
                : out.write(summary_text(summary, profile, settings.max_bytes));
}

}  // namespace PERFHIST_NAMESPACE::write
