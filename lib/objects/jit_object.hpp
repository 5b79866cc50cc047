#pragma once
#include <memory>
#include <vector>

#include "objects/jit_file.hpp"
#include "objects/loaded_object.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// The anonymous code of a process. `files` are its own perf map, and then those of the processes that it was
/// forked from, which name what it has inherited.
std::unique_ptr<LoadedObject> jit_object(const detail::SharedDso& dso,
                                         std::vector<std::shared_ptr<JitFile>> files, Complaints complaints);

}  // namespace PERFHIST_NAMESPACE::objects
