// The name of one address, with no snapshot.
#pragma once
#include <cstdint>
#include <vector>

#include "perfhist/evlist.hpp"

namespace PERFHIST_NAMESPACE {

/// The frames at a run-time address of the context's process and mode, with their lines: what was inlined
/// there, innermost first, and then its function. That has no name if none is known. The texts last until the
/// evlist next decays or is reset.
std::vector<Frame> frames_at(Evlist& evlist, std::uint64_t address, const Context& context = {});

}  // namespace PERFHIST_NAMESPACE

#ifndef PERFHIST_COMPILED
#include "perfhist/impl/frames_at.ipp"
#endif
