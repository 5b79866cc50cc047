// Call paths as text, in the format that script/call_tree.js describes.
#pragma once
#include <cstdint>
#include <string>

#include "write/page/call_paths.hpp"

namespace PERFHIST_NAMESPACE::write {

struct PathText {
  std::string text;
  std::uint64_t period_step = 1;  ///< What every period is a multiple of.
};

/// The paths must be sorted.
PathText text_of(const CallPaths& paths);

}  // namespace PERFHIST_NAMESPACE::write
