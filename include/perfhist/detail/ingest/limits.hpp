#pragma once
#include <algorithm>
#include <string>

#include "perfhist/sample.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::detail {

[[gnu::cold, gnu::noinline]] inline Status name_too_long() {
  return {ErrorCode::limit,
          "a name is longer than the limit of " + std::to_string(kMaxNameLength) + " bytes"};
}

[[gnu::cold, gnu::noinline]] inline Status stack_too_deep(std::size_t depth) {
  return {ErrorCode::limit, "a stack of " + std::to_string(depth) + " frames is deeper than the limit of " +
                                std::to_string(kMaxStackDepth)};
}

[[gnu::cold, gnu::noinline]] inline Status too_many_labels() {
  return {ErrorCode::limit, "a sample has more labels than the limit of " + std::to_string(kMaxLabels)};
}

[[gnu::cold, gnu::noinline]] inline Status too_many_branches() {
  return {ErrorCode::limit, "a sample has more branches than the limit of " + std::to_string(kMaxBranches)};
}

/// Whether a sample is well-formed and within the limits.
inline Status check(const Sample& sample) {
  if (!sample.addresses.empty() && !sample.frames.empty()) {
    return {ErrorCode::invalid, "a sample has both addresses and frames"};
  }
  if (sample.stack_id != InternedId{} && (!sample.addresses.empty() || !sample.frames.empty() || sample.ip)) {
    return {ErrorCode::invalid, "a sample has both a stack and a stack id"};
  }
  const std::size_t depth = sample.depth();
  if (depth > kMaxStackDepth) return stack_too_deep(depth);
  if (sample.context.labels.size() > kMaxLabels) return too_many_labels();
  if (sample.branches.size() > kMaxBranches) return too_many_branches();
  std::size_t longest = sample.context.comm.size();
  for (const Label& label : sample.context.labels) {
    longest = std::max({longest, label.key.size(), label.text.value_or("").size()});
  }
  for (const Frame& frame : sample.frames) {
    longest = std::max({longest, frame.function.size(), frame.file.size(), frame.dso.size()});
  }
  return longest > kMaxNameLength ? name_too_long() : Status{};
}

}  // namespace PERFHIST_NAMESPACE::detail
