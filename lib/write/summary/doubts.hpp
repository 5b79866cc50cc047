#pragma once
#include <string>
#include <vector>

#include "analysis/base/profile.hpp"
#include "analysis/summary/summary.hpp"
#include "write/base/analysis.hpp"

namespace PERFHIST_NAMESPACE::write {

/// What makes a profile doubtful, as short phrases.
std::vector<std::string> doubts_about(const Summary& summary, const ShownProfile& profile);

/// Commands that go deeper. There are none for a host, or for standard input.
std::vector<std::string> next_commands(const Summary& summary, const ShownProfile& profile);

}  // namespace PERFHIST_NAMESPACE::write
