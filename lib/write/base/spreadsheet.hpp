#pragma once
#include <string>
#include <string_view>

#include "write/base/output.hpp"

namespace PERFHIST_NAMESPACE::write {

/// For a separator that spreadsheets and CSV readers split at, a sink that keeps names from passing for
/// formulas or quoted fields. It must be given whole lines.
Output::Take guarding_fields(std::string_view separator, Output::Take sink);

}  // namespace PERFHIST_NAMESPACE::write
