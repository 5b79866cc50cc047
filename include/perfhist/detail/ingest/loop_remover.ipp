#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/ingest/loop_remover.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION std::span<const LoopRemover::Step> LoopRemover::remove_loops(
    std::span<const Branch> branches) {
  steps_.clear();
  for (const Branch& branch : branches) {
    const auto has = [&](std::uint32_t flag) { return (branch.flags & flag) != 0 ? 1.0 : 0.0; };
    steps_.push_back(
        {branch,
         {1, 1, static_cast<double>(branch.cycles), has(Branch::kMispredicted), has(Branch::kAbort)}});
    for (std::size_t length = 1; 2 * length <= steps_.size(); ++length) {
      if (repeats(length, length)) fold(length, length);
    }
  }
  // The oldest branches may be part of a trip, which is folded too.
  for (std::size_t length = 2; length < steps_.size(); ++length) {
    std::size_t part = 0;
    while (part < length && part + length < steps_.size() && agree(steps_.size() - 1 - part, length)) ++part;
    if (part > 0) fold(length, part);
  }
  return steps_;
}

PERFHIST_FUNCTION LoopRemover::Step& LoopRemover::closer_of(std::span<Step> body) {
  const auto rank = [&](const Step& step) {
    const bool is_free_and_backward = step.loop_length == 0 && step.branch.to <= step.branch.from;
    return std::tuple(step.loop_length != body.size(), !is_free_and_backward,
                      step.branch.from - step.branch.to);
  };
  return *std::min_element(body.begin(), body.end(),
                           [&](const Step& a, const Step& b) { return rank(a) < rank(b); });
}

PERFHIST_FUNCTION void LoopRemover::fold(std::size_t length, std::size_t size) {
  const std::span<Step> body = std::span(steps_).subspan(steps_.size() - size - length, length);
  Step& closer = closer_of(body);
  const double runs = closer.sums[kRuns];
  for (std::size_t index = 0; index < size; ++index) {
    const Step& copy = steps_[steps_.size() - size + index];
    for (std::size_t sum = 0; sum < kNrBranchSums; ++sum) body[index].sums[sum] += copy.sums[sum];
    body[index].loop_length = std::max(body[index].loop_length, copy.loop_length);
  }
  closer.sums[kRuns] = runs;
  if (closer.sums[kVisits] > runs) {
    closer.loop_length = length;
    closer.sums[kLoopTrips] = closer.sums[kVisits];
    closer.sums[kLoopCycles] = 0;
    for (const Step& step : body) closer.sums[kLoopCycles] += step.sums[kCycles];
  }
  steps_.resize(steps_.size() - size);
}

}  // namespace PERFHIST_NAMESPACE::detail
