// How the settings of a report become the hists of each event.
#pragma once
#include <cmath>
#include <vector>

#include "perfhist/hists.hpp"
#include "write/model/fields.hpp"
#include "write/model/report_settings.hpp"

namespace PERFHIST_NAMESPACE::write {

/// The settings, with their defaults resolved for what a profile recorded. The settings must outlive it.
class HistsView {
 public:
  HistsView(const ReportSettings& settings, const Recorded& recorded);

  const ReportSettings& settings() const { return settings_; }
  const Fields& fields() const { return fields_; }
  bool children() const { return children_; }
  bool callchains() const { return callchains_; }
  ChainOrder chain_order() const;
  Table table() const { return table_; }

  Hists create_hists(Evsel& evsel) const;

  /// The entries that reach the percent limit, in order.
  std::vector<std::uint32_t> shown_entries(const Hists& hists) const;

  /// The entries of `listing` whose `percent(entry)` reaches the limit.
  std::vector<std::uint32_t> shown_entries(const auto& listing, const auto& percent) const {
    const std::uint32_t most = settings_.max_entries.value_or(UINT32_MAX);
    std::vector<std::uint32_t> entries;
    for (std::uint32_t entry = 0; entry < listing.size() && entries.size() < most; ++entry) {
      if (settings_.percent_limit == 0 || std::abs(percent(entry)) >= settings_.percent_limit) {
        entries.push_back(entry);
      } else {
        entry += listing.place(entry).nr_descendants;
      }
    }
    return entries;
  }

 private:
  const ReportSettings& settings_;
  bool is_unwound_;
  Table table_;
  bool children_;
  bool callchains_;
  Fields fields_;
};

}  // namespace PERFHIST_NAMESPACE::write
