#pragma once
#include "perfhist/evlist.hpp"

namespace PERFHIST_NAMESPACE {

/// Adds the samples of `from`, as if they had been added to `into`, so merging is associative and
/// commutative. An event joins the evsel of its name and unit, or gets a new one. `from` must keep all that
/// `into` does, and is only read. Adds no sample if it fails or throws.
Status merge(Evlist& into, const Evlist& from);

}  // namespace PERFHIST_NAMESPACE

#ifndef PERFHIST_COMPILED
#include "perfhist/impl/merge.ipp"
#endif
