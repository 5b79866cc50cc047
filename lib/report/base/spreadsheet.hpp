#pragma once
#include <string>
#include <string_view>

#include "report/base/output.hpp"

namespace PERFHIST_NAMESPACE::report {

/// For a separator that spreadsheets and CSV readers split at, a sink that keeps names from passing for
/// formulas or quoted fields. It must be given whole lines.
Sink guarding_fields(std::string_view separator, Sink sink);

}  // namespace PERFHIST_NAMESPACE::report
