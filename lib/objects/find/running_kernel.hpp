#pragma once
// The kernel of this machine, which may or may not be the one that was recorded.
#include <vector>

#include "perfhist/dso.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// True if `dso` names the running kernel's release, or none.
bool has_running_release(const Dso& dso);

/// Goes by build id, and by release where either side has no id.
bool is_running_kernel(const Dso& kernel);

/// Goes by build id, or with none by a release that was recorded.
bool is_running_module(const Dso& module);

/// A copy of this process's vdso, or empty.
std::vector<char> own_vdso_image();

}  // namespace PERFHIST_NAMESPACE::objects
