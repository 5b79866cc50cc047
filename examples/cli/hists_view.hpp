// What a command that shows hists is asked for, from its flags to the hists of each event.
#pragma once
#include <cmath>

#include "callchain_flags.hpp"
#include "fields.hpp"
#include "profile.hpp"
#include "view_flags.hpp"

namespace cli {

struct HistsFlags {
  FieldFlags fields;
  CallchainFlags callchain;
  ViewFlags view;
  std::optional<bool> children;              ///< If not given: on, but for a hierarchy.
  std::optional<bool> branch_stack = false;  ///< If not given: on for an event that has branches.
  double percent_limit = 0;
  std::uint32_t max_entries = UINT32_MAX;
  std::uint64_t time_quantum = 100'000'000;

  Flags flags();
};

/// The flags, settled for what a profile has, as enum ph_evsel_flags. They must outlive it.
class HistsView {
 public:
  HistsView(const HistsFlags& flags, std::uint32_t recorded);

  /// What to keep of a profile that is yet to be read. Throws UsageError if no profile could satisfy `flags`.
  static Needs needs(const HistsFlags& flags);

  const HistsFlags& flags() const { return flags_; }
  const Fields& fields() const { return fields_; }
  bool children() const { return children_; }
  bool callchains() const { return callchains_; }
  bool callee_order() const;
  /// enum ph_table
  std::uint32_t table() const { return table_; }

  Hists create_hists(ph_evsel* evsel) const;
  /// The entries that reach the percent limit, in order.
  std::vector<std::uint32_t> shown_entries(const Hists& hists) const;

  /// The same for any `listing` of `size` entries, by their `percent(entry)`.
  std::vector<std::uint32_t> shown_entries(const auto& listing, std::uint32_t size,
                                           const auto& percent) const {
    std::vector<std::uint32_t> entries;
    for (std::uint32_t entry = 0; entry < size && entries.size() < flags_.max_entries; ++entry) {
      if (flags_.percent_limit == 0 || std::abs(percent(entry)) >= flags_.percent_limit) {
        entries.push_back(entry);
      } else {
        entry += listing.entry(entry).nr_descendants;
      }
    }
    return entries;
  }

 private:
  const HistsFlags& flags_;
  std::uint32_t recorded_;
  std::uint32_t table_;
  bool children_;
  bool callchains_;
  Fields fields_;
};

}  // namespace cli
