// The things that diff can compare: entries, blocks and streams. Each diff_* function prints one set of
// events as text, or adds the set to a JSON object.
#pragma once
#include <span>

#include "analysis/base/pairing.hpp"
#include "write/base/json.hpp"
#include "write/model/report_settings.hpp"
#include "write/text/diff_table.hpp"

namespace PERFHIST_NAMESPACE::write {

struct DiffJob {
  const ReportSettings& settings;
  std::span<const ShownProfile> profiles;
  const EventSet& events;
  Output& out;
  Json* json;  ///< Null for text.

  /// The header of a side's column: `name`, followed by the side's number if there are over two.
  std::string header(const char* name, std::uint32_t side) const {
    return side_header(name, side, profiles.size());
  }

  /// Throws, naming the file, if a side lacks the data for `table`.
  void require(Table table) const;
  /// Prints the event, the files, and the share that found no partner. In JSON, writes the member "unpaired".
  void describe(const Diff& diff) const;
};

void diff_entries(const DiffJob& job);
void diff_blocks(const DiffJob& job);
void diff_streams(const DiffJob& job);

/// Prints the whole comparison of every set of events, as text or as one JSON document.
void print_diff(Output& out, const ReportSettings& settings, std::span<const ShownProfile> profiles,
                std::span<const EventSet> sets);

}  // namespace PERFHIST_NAMESPACE::write
