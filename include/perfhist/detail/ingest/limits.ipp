#pragma once
#include <cstddef>
#include <string>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/ingest/limits.hpp"

namespace PERFHIST_NAMESPACE::detail {

[[gnu::noinline]] PERFHIST_FUNCTION Status name_too_long() {
  return {ErrorCode::limit,
          "a name is longer than the limit of " + std::to_string(kMaxNameLength) + " bytes"};
}

[[gnu::noinline]] PERFHIST_FUNCTION Status stack_too_deep(std::size_t depth) {
  return {ErrorCode::limit, "a stack of " + std::to_string(depth) + " frames is deeper than the limit of " +
                                std::to_string(kMaxStackDepth)};
}

[[gnu::noinline]] PERFHIST_FUNCTION Status too_many_labels() {
  return {ErrorCode::limit, "a sample has more labels than the limit of " + std::to_string(kMaxLabels)};
}

[[gnu::noinline]] PERFHIST_FUNCTION Status too_many_branches() {
  return {ErrorCode::limit, "a sample has more branches than the limit of " + std::to_string(kMaxBranches)};
}

}  // namespace PERFHIST_NAMESPACE::detail
