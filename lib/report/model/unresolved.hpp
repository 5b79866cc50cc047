#pragma once
#include <optional>
#include <string>

#include "report/model/hists_view.hpp"
#include "report/model/profile.hpp"

namespace PERFHIST_NAMESPACE::report {

/// If much of `hists` has no symbol, a warning with the remedy for the object that most of that is in.
std::optional<std::string> unresolved_warning(const Profile& profile, const Event& event,
                                              const HistsView& view, const Hists& hists);

}  // namespace PERFHIST_NAMESPACE::report
