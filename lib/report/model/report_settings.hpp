#pragma once
#include <optional>
#include <string>

#include "report/model/hists_view.hpp"
#include "report/model/pairing.hpp"
#include "report/model/stream_settings.hpp"

namespace PERFHIST_NAMESPACE::report {

/// What a verdict goes by. All are in percent.
struct Criteria {
  double least_effect = 1;  ///< Of the base's total.
  double alpha = 5;         ///< The chance of any false alarm.
  double rule_out = 0;      ///< The regression that must be excluded for a pass; 0 for none.
};

/// What a report, a diff or a verdict is asked to show.
struct ReportSettings {
  /// In the order of enum ph_write_subject.
  enum class Subject { kEntries, kBlocks, kStreams, kVerdict, kLines, kAssembly, kTimeline };

  Subject subject = Subject::kEntries;
  HistsSettings hists;
  StreamSettings streams;
  Criteria criteria;
  ph_diff_opts opts{.sz = sizeof(ph_diff_opts), .baseline_weight = 1, .weight = 1, .order = 1};
  std::string separator;
  std::optional<bool> group;      ///< --group or --no-group, if one was given.
  std::uint32_t group_order = 0;  ///< The member that orders a group's rows.
  std::uint32_t jobs = 1;
  bool periods = false;  ///< These two are columns of a diff.
  bool formula = false;
  bool json = false;
  bool quiet = false;    ///< No headers.
  bool preamble = true;  ///< The lines about filters and losses that come before the first table.
};

/// Gives `hists` the defaults of a diff. Throws UsageError if it asks for what a diff cannot show.
void settle_for_diff(HistsSettings& hists);

}  // namespace PERFHIST_NAMESPACE::report
