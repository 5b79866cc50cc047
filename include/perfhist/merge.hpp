#pragma once
#include "perfhist/evlist.hpp"

namespace PERFHIST_NAMESPACE {

/// Adds the samples of `from`, as if they had been added to `into`, so merging is associative and
/// commutative. An event joins the evsel of its name, or gets a new one if their units are of different
/// kinds. Units of time or of memory are converted to the finer one. That fails for an evsel that the host
/// has made with a coarser one, and with distributions or a time log. `from` must keep all that `into` does,
/// and is only read. Adds no sample if it fails or throws.
Status merge(Evlist& into, const Evlist& from);

}  // namespace PERFHIST_NAMESPACE

#ifndef PERFHIST_COMPILED
#include "perfhist/impl/merge.ipp"
#endif
