#pragma once
// The handles of snapshots.
#include "entry_ops.hpp"
#include "perfhist/block_hist_entry.hpp"
#include "perfhist/diff.hpp"
#include "perfhist/streams.hpp"

/// It has no extensions if it was made without ops.
struct ph_hists : perfhist::ExtendedHists<perfhist::capi::CEntryOps::Extension> {};

struct ph_callchain : perfhist::Callchain {};
struct ph_block_hists : perfhist::BlockHists {};
struct ph_diff : perfhist::Diff {};
struct ph_evsel_streams : perfhist::EvselStreams {};

struct ph_evlist_streams {
  std::vector<ph_evsel_streams> evsels;
};
