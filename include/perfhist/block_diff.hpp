#pragma once
#include <initializer_list>
#include <span>

#include "perfhist/block_hist_entry.hpp"
#include "perfhist/diff.hpp"

namespace PERFHIST_NAMESPACE {
/// Pairs blocks by object, function and the offset of their end, if they share a start or one of them has
/// none that is known. A result is the change of the average cycles, and an unpaired block has none. The
/// order is by the function's period in the baseline, which is the first side, and then by the magnitude of
/// the exact result.
Result<Diff> create_diff(std::span<const BlockHists* const> sides);

inline Result<Diff> create_diff(std::initializer_list<const BlockHists*> sides) {
  return create_diff(std::span(sides));
}

}  // namespace PERFHIST_NAMESPACE

#ifndef PERFHIST_COMPILED
#include "perfhist/impl/block_diff.ipp"
#endif
