#include "commands/facts.hpp"

#include <fmt/core.h>

#include "report/base/json.hpp"
#include "report/base/printable.hpp"

namespace cli {

std::string header_text(const ProfileFile& profile) {
  std::string text = "# ========\n";
  for (const Fact& fact : profile.facts()) {
    if (fact.kind == PH_FACT_HEADER) text += printable("# " + fact.name + " : " + fact.text) + '\n';
  }
  return text + "# ========\n";
}

std::string record_counts_text(const ProfileFile& profile) {
  const std::vector<Fact> counts = record_counts(profile);
  std::uint64_t total = 0;
  for (const Fact& fact : counts) total += fact.text.empty() ? fact.count : 0;
  std::string text =
      total != 0 ? fmt::format("\nAggregated stats:\n{:>16} events: {:10}\n", "TOTAL", total) : "";
  for (const Fact& fact : counts) {
    if (!fact.text.empty()) text += printable(fact.text) + " stats:\n";
    text += fmt::format("{:>16} events: {:10}", fact.name, fact.count);
    if (fact.text.empty())
      text += fmt::format("  ({:4.1f}%)", 100 * static_cast<double>(fact.count) / static_cast<double>(total));
    text += '\n';
  }
  return text;
}

std::string facts_json(const ProfileFile& profile) {
  std::string text;
  if (profile.facts().empty()) return text;
  Output out([&](std::string_view bytes) { text += bytes; });
  Json json(out);
  json.begin_object();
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
  out.flush();
  return text;
}

}  // namespace cli
