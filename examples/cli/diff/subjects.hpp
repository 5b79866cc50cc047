// What diff can compare. Each prints one set of events as text, or adds it to an object of JSON.
#pragma once
#include <span>

#include "diff/diff_flags.hpp"

namespace cli {

struct DiffJob {
  const DiffFlags& flags;
  std::span<Profile> profiles;
  const EventSet& events;
  Output& out;
  Json* json;  ///< Null for text.

  /// Whether every side has a flag of enum ph_evsel_flags.
  bool all_have(std::uint32_t flag) const;
  /// Says which file lacks what an enum ph_table is made from.
  void require(std::uint32_t table) const;
  /// The event, the files, and the share that found no partner. In JSON, the member "unpaired".
  void describe(const auto& diff) const {
    describe_sides([&](std::uint32_t side) { return diff.unpaired(side); });
  }
  void describe_sides(const std::function<ph_diff_side(std::uint32_t side)>& unpaired) const;
};

void diff_entries(const DiffJob& job);
void diff_blocks(const DiffJob& job);
void diff_streams(const DiffJob& job);

}  // namespace cli
