#include "report/model/report_settings.hpp"

namespace PERFHIST_NAMESPACE::report {

void settle_for_diff(HistsSettings& hists) {
  CallchainSettings& callchain = hists.callchain;
  if (!callchain.requested) callchain.mode = CallchainSettings::Mode::kNone;
  if (callchain.mode > CallchainSettings::Mode::kGraph ||
      callchain.value != CallchainSettings::Value::kPercent || callchain.branches) {
    throw UsageError("-g in diff shows a graph of changes in percent, so it takes no other mode or value");
  }
  callchain.value = CallchainSettings::Value::kChange;
  hists.children = hists.children.value_or(false);
  hists.branch_stack = false;
  std::optional<std::string>& sort = hists.fields.sort;
  if (!sort || sort->starts_with('+')) sort = "dso,sym" + (sort ? "," + sort->substr(1) : "");
}

}  // namespace PERFHIST_NAMESPACE::report
