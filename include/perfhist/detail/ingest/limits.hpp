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

/// Whether a context is within the limits.
inline Status check(const Context& context) {
  if (context.labels.size() > kMaxLabels) return too_many_labels();
  std::size_t longest = context.comm.size();
  for (const Label& label : context.labels) {
    longest = std::max({longest, label.key.size(), label.text.value_or("").size()});
  }
  return longest > kMaxNameLength ? name_too_long() : Status{};
}

/// Whether a sample is well-formed and within the limits.
inline Status check(const Sample& sample) {
  const int nr_forms = !sample.addresses.empty() + !sample.frames.empty() + !sample.frame_ids.empty();
  if (nr_forms > 1) {
    return {ErrorCode::invalid, sample.frame_ids.empty() ? "a sample has both addresses and frames"
                                                         : "a sample has both a stack and ids of frames"};
  }
  if (sample.stack_id != InternedId{} && (nr_forms != 0 || sample.ip)) {
    return {ErrorCode::invalid, "a sample has both a stack and a stack id"};
  }
  const std::size_t depth = sample.depth();
  if (depth > kMaxStackDepth) return stack_too_deep(depth);
  if (sample.branches.size() > kMaxBranches) return too_many_branches();
  for (const Frame& frame : sample.frames) {
    if (std::max({frame.function.size(), frame.file.size(), frame.dso.size()}) > kMaxNameLength)
      return name_too_long();
  }
  return check(sample.context);
}

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/ingest/limits.ipp"
#endif
