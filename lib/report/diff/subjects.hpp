// The things that diff can compare: entries, blocks and streams. Each diff_* function prints one set of
// events as text, or adds the set to a JSON object.
#pragma once
#include <span>

#include "report/base/json.hpp"
#include "report/model/pairing.hpp"
#include "report/model/report_settings.hpp"
#include "report/text/diff_table.hpp"

namespace PERFHIST_NAMESPACE::report {

struct DiffJob {
  const ReportSettings& settings;
  std::span<Profile> profiles;
  const EventSet& events;
  Output& out;
  Json* json;  ///< Null for text.

  /// The header of a side's column: `name`, followed by the side's number if there are over two.
  std::string header(const char* name, std::uint32_t side) const {
    return side_header(name, side, profiles.size());
  }
  /// Whether every side has a flag of enum ph_evsel_flags.
  bool all_have(std::uint32_t flag) const;
  /// Throws, naming the file, if a side lacks the data for `table`, an enum ph_table.
  void require(std::uint32_t table) const;
  /// Prints the event, the files, and the share that found no partner. In JSON, writes the member "unpaired".
  void describe(const auto& diff) const {
    describe_sides([&](std::uint32_t side) { return diff.unpaired(side); });
  }
  void describe_sides(const std::function<ph_diff_side(std::uint32_t side)>& unpaired) const;
};

void diff_entries(const DiffJob& job);
void diff_blocks(const DiffJob& job);
void diff_streams(const DiffJob& job);

/// Prints the whole comparison of every set of events, as text or as one JSON document.
void print_diff(Output& out, const ReportSettings& settings, std::span<Profile> profiles,
                std::span<const EventSet> sets);

}  // namespace PERFHIST_NAMESPACE::report
