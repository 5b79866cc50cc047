#pragma once
#include <algorithm>
#include <cstddef>

#include "perfhist/sample.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::detail {

[[gnu::cold]] Status name_too_long();

[[gnu::cold]] Status stack_too_deep(std::size_t depth);

[[gnu::cold]] Status too_many_labels();

[[gnu::cold]] Status too_many_branches();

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

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/ingest/limits.ipp"
#endif
