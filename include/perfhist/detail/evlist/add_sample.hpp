// From one whole sample, with its interned ids resolved, to the row writer.
#pragma once
#include "perfhist/detail/evlist/evlist_state.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The process whose maps a sample's addresses refer to. A context id in the sample must be live.
inline std::int32_t pid_of(const EvlistState& state, const Sample& sample) {
  if (sample.context_id == InternedId{}) return sample.context.pid;
  return state.pins.find(sample.context_id, Pins::Kind::context)->pid;
}

/// Checks a sample and turns it into ids. Notes in `traits` whether it has a callchain.
Status intern_sample(EvlistState& state, const Sample& sample, EvselTraits& traits, InternedSample& interned);

/// Takes a sample of any form, with no shortcut. Adds nothing if it fails or throws.
Status add_sample(EvlistState& state, EvselRows& event, const Sample& sample);

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/evlist/add_sample.ipp"
#endif
