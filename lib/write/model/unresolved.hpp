#pragma once
#include <optional>
#include <string>

#include "analysis/base/profile.hpp"
#include "write/model/hists_view.hpp"

namespace PERFHIST_NAMESPACE::write {

/// If much of `hists` has no symbol, a warning with the remedy for the object that most of that is in.
std::optional<std::string> unresolved_warning(const ShownProfile& profile, Evsel* event,
                                              const HistsView& view, const Hists& hists);

}  // namespace PERFHIST_NAMESPACE::write
