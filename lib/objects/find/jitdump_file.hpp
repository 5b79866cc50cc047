#pragma once
#include "objects/find/binary_files.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// The jitdump that a process has mapped as the file `dump`: at its path, in the process's own root, or as a
/// copy in `folder`, which may be empty.
Result<RegularFile> find_jitdump(const Dso& dump, const SearchRoots& roots, const std::string& folder);

}  // namespace PERFHIST_NAMESPACE::objects
