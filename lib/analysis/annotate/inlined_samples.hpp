#pragma once
#include <string_view>
#include <vector>

#include "analysis/annotate/function_samples.hpp"

namespace PERFHIST_NAMESPACE::annotate {

/// The inlined functions of a name. Each has the samples of all its copies in one object.
Result<std::vector<FunctionSamples>> find_inlined_functions(Evsel& evsel, const ViewOptions& view,
                                                            std::string_view name);

}  // namespace PERFHIST_NAMESPACE::annotate
