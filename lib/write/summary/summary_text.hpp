#pragma once
#include <string>

#include "analysis/base/profile.hpp"
#include "analysis/summary/summary.hpp"
#include "write/base/analysis.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Plain text of 100 columns that is also Markdown. Names stand only in code, where they stay text.
std::string summary_text(const Summary& summary, const ShownProfile& profile, std::size_t max_bytes);

}  // namespace PERFHIST_NAMESPACE::write
