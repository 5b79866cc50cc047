#pragma once
#include <initializer_list>
#include <span>

#include "perfhist/diff.hpp"
#include "perfhist/streams.hpp"

namespace PERFHIST_NAMESPACE {

/// Pairs streams whose whole paths are the same. A path that a side does not list still has its true period
/// and share there, with no index. A result is the change of the share. The streams of the baseline, which is
/// the first side, come first, in its order. All sides need one frame key; to pair builds, make them with
/// `ViewOptions::by_name`.
Result<Diff> create_diff(std::span<const EvselStreams* const> sides);

inline Result<Diff> create_diff(std::initializer_list<const EvselStreams*> sides) {
  return create_diff(std::span(sides));
}

}  // namespace PERFHIST_NAMESPACE

#ifndef PERFHIST_COMPILED
#include "perfhist/impl/stream_diff.ipp"
#endif
