#pragma once
#include "objects/find/binary_files.hpp"
#include "perfhist/detail/evlist/object_source.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// As `ObjectSource::settle`. It asks the files that perf may have read: the one at the path, whatever
/// `roots.symfs` is, and the one that perf linked into its cache.
void settle_listed_id(Dso& dso, const detail::ListedId& listed, const SearchRoots& roots);

}  // namespace PERFHIST_NAMESPACE::objects
