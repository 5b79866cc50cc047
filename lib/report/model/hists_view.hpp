// The settings of a report of hists, and how they become the hists of each event.
#pragma once
#include <cmath>

#include "report/base/handles.hpp"
#include "report/model/callchain_settings.hpp"
#include "report/model/fields.hpp"
#include "report/model/profile.hpp"
#include "report/model/view_settings.hpp"

namespace PERFHIST_NAMESPACE::report {

struct HistsSettings {
  FieldSettings fields;
  CallchainSettings callchain;
  ViewSettings view;
  std::optional<bool> children;              ///< By default on, except in a hierarchy.
  std::optional<bool> branch_stack = false;  ///< If unset, on for an event that has branches.
  double percent_limit = 0;
  std::uint32_t max_entries = UINT32_MAX;
  std::uint64_t time_quantum = 100'000'000;
};

/// The settings, with their defaults resolved for what a profile recorded (enum ph_evsel_flags). The settings
/// must outlive the view.
class HistsView {
 public:
  HistsView(const HistsSettings& settings, std::uint32_t recorded);

  const HistsSettings& settings() const { return settings_; }
  const Fields& fields() const { return fields_; }
  bool children() const { return children_; }
  bool callchains() const { return callchains_; }
  bool callee_order() const;
  /// enum ph_table
  std::uint32_t table() const { return table_; }

  Hists create_hists(ph_evsel* evsel) const;
  /// The entries that reach the percent limit, in order.
  std::vector<std::uint32_t> shown_entries(const Hists& hists) const;

  /// The entries of `listing` whose `percent(entry)` reaches the limit. `size` is the number of entries.
  std::vector<std::uint32_t> shown_entries(const auto& listing, std::uint32_t size,
                                           const auto& percent) const {
    std::vector<std::uint32_t> entries;
    for (std::uint32_t entry = 0; entry < size && entries.size() < settings_.max_entries; ++entry) {
      if (settings_.percent_limit == 0 || std::abs(percent(entry)) >= settings_.percent_limit) {
        entries.push_back(entry);
      } else {
        entry += listing.entry(entry).nr_descendants;
      }
    }
    return entries;
  }

 private:
  const HistsSettings& settings_;
  std::uint32_t recorded_;
  std::uint32_t table_;
  bool children_;
  bool callchains_;
  Fields fields_;
};

}  // namespace PERFHIST_NAMESPACE::report
