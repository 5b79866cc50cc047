#pragma once
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "perfhist/annotation.hpp"
#include "perfhist/detail/store/tables.hpp"

namespace PERFHIST_NAMESPACE::annotate {

/// The samples of one function, by location. All its locations are resolved.
struct FunctionSamples {
  detail::LocationId example{};
  std::string name, dso;
  Weight self, calls;
  std::map<detail::LocationId, Weight> leaves, blocks;
  std::map<detail::LocationId, Weight> inlined_leaves;           ///< Frames that came with their names.
  std::map<std::vector<detail::LocationId>, Weight> by_callers;  ///< Recursion gives a sample several.

  // These two are only of an inlined function, whose locations are its frames.
  std::set<std::string_view> holders;  ///< The functions that it was inlined into.
  /// The address of each frame that we have found.
  std::map<detail::LocationId, detail::LocationId> origins;
};

/// The functions that `options` ask for, hottest first.
Result<std::vector<FunctionSamples>> find_functions(Evsel& evsel, const AnnotationOptions& options,
                                                    Totals& totals);

}  // namespace PERFHIST_NAMESPACE::annotate
