// Forgetting, for an evlist that lives long.
#pragma once
#include "perfhist/evlist.hpp"

namespace PERFHIST_NAMESPACE {

/// Multiplies every row by 7/8, so entries and their callchains fade together. A row whose count and period
/// are both negligible loses its callers and joins a stub of its leaf; a stub that small goes, with all that
/// only it held. A negligible count is under 1/16. Negligible periods are under 1/16, or are the smallest, up
/// to 1/1024 of the event's period in all. From the first call on, the evlist's `scale` is 1024. Decays
/// nothing if it fails or throws.
Status decay(Evlist& evlist);

/// Empties the rows and the time log, and makes the scale 1 again. Events, mappings and interned ids stay,
/// and so do the symbols of the mappings and of the rows that it empties. Changes nothing if it throws.
void reset(Evlist& evlist);

}  // namespace PERFHIST_NAMESPACE

#ifndef PERFHIST_COMPILED
#include "perfhist/impl/decay.ipp"
#endif
