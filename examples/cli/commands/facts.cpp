#include "commands/facts.hpp"

#include <fmt/format.h>

#include <perfhist/text.hpp>

namespace cli {

std::string header_text(const ProfileFile& profile) {
  std::string text = "# ========\n";
  for (const Fact& fact : profile.facts()) {
    if (fact.kind == Fact::Kind::header) text += printable("# " + fact.name + " : " + fact.text) + '\n';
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
  if (profile.facts().empty()) return {};
  // As in the rest of the document, each object of an array starts a line.
  std::vector<std::string> header, records;
  for (const Fact& fact : profile.facts()) {
    if (fact.kind == Fact::Kind::header)
      header.push_back(
          fmt::format("\n{{\"name\":{},\"text\":{}}}", json_string(fact.name), json_string(fact.text)));
  }
  for (const Fact& fact : record_counts(profile)) {
    records.push_back(fmt::format("\n{{\"type\":{},\"event\":{},\"count\":{}}}", json_string(fact.name),
                                  fact.text.empty() ? "null" : json_string(fact.text),
                                  static_cast<std::int64_t>(fact.count)));
  }
  return fmt::format(R"("header":[{}],"records":[{}])", fmt::join(header, ","), fmt::join(records, ","));
}

}  // namespace cli
