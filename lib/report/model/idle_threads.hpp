#pragma once
#include "report/model/pairing.hpp"

namespace PERFHIST_NAMESPACE::report {

/// Tells how to leave out threads that only wait, if they are most of the wall time and no filter is set.
/// `kept` is the enum ph_dimension of the profile.
void warn_of_idle_threads(const Profile& profile, const ViewSettings& view, std::uint32_t kept,
                          const Warn& warn);

}  // namespace PERFHIST_NAMESPACE::report
