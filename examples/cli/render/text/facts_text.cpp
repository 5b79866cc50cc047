#include "render/text/facts_text.hpp"

#include <fmt/core.h>

#include "base/printable.hpp"

namespace cli {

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

}  // namespace cli
