#include "facts_output.hpp"

#include <fmt/core.h>

#include "printable.hpp"

namespace cli {
namespace {

/// Only perf.data has records. Other formats have their samples counted.
std::vector<Fact> record_counts(const Profile& profile) {
  std::vector<Fact> counts = profile.facts();
  std::erase_if(counts, [](const Fact& fact) { return fact.kind != PH_FACT_RECORDS; });
  if (!counts.empty()) return counts;
  for (const Event& event : profile.events())
    counts.push_back(
        {PH_FACT_RECORDS, "SAMPLE", event.info.name, static_cast<std::uint64_t>(event.info.count)});
  return counts;
}

}  // namespace

void print_header_facts(Output& out, const Profile& profile) {
  out.line("# ========");
  for (const Fact& fact : profile.facts()) {
    if (fact.kind != PH_FACT_HEADER) continue;
    append_printable(out.text(), "# " + fact.name + " : " + fact.text);
    out.line();
  }
  out.line("# ========");
}

void print_record_counts(Output& out, const Profile& profile) {
  const std::vector<Fact> counts = record_counts(profile);
  std::uint64_t total = 0;
  for (const Fact& fact : counts) total += fact.text.empty() ? fact.count : 0;
  if (total != 0) out.line(fmt::format("\nAggregated stats:\n{:>16} events: {:10}", "TOTAL", total));
  for (const Fact& fact : counts) {
    if (!fact.text.empty()) {
      append_printable(out.text(), fact.text);
      out.line(" stats:");
    }
    out.text() += fmt::format("{:>16} events: {:10}", fact.name, fact.count);
    out.line(fact.text.empty() ? fmt::format("  ({:4.1f}%)", 100 * static_cast<double>(fact.count) /
                                                                 static_cast<double>(total))
                               : "");
  }
}

void write_facts(Json& json, const Profile& profile) {
  json.key("header").begin_array();
  for (const Fact& fact : profile.facts()) {
    if (fact.kind != PH_FACT_HEADER) continue;
    json.begin_object();
    json.key("name").string(fact.name);
    json.key("text").string(fact.text);
    json.end_object();
  }
  json.end_array();
  json.key("records").begin_array();
  for (const Fact& fact : record_counts(profile)) {
    json.begin_object();
    json.key("type").string(fact.name);
    fact.text.empty() ? json.key("event").null() : json.key("event").string(fact.text);
    json.key("count").integer(static_cast<std::int64_t>(fact.count));
    json.end_object();
  }
  json.end_array();
}

}  // namespace cli
