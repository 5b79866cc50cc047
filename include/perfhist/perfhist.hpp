// All of the header-only core. perfhist::io adds annotation.hpp, elf_symbolizer.hpp, read.hpp, requests.hpp,
// runs.hpp, timeline.hpp, unwind.hpp and write.hpp, and with reports parse.hpp, report_plan.hpp,
// report_table.hpp and text.hpp. What is in `perfhist::detail`, or in a member named `internal`, may change
// in any release.
#pragma once
#include "perfhist/block_diff.hpp"
#include "perfhist/block_hist_entry.hpp"
#include "perfhist/callchain.hpp"
#include "perfhist/decay.hpp"
#include "perfhist/diff.hpp"
#include "perfhist/distribution.hpp"
#include "perfhist/evlist.hpp"
#include "perfhist/frames_at.hpp"
#include "perfhist/heap.hpp"
#include "perfhist/hist_entry_ops.hpp"
#include "perfhist/hists.hpp"
#include "perfhist/merge.hpp"
#include "perfhist/ring.hpp"
#include "perfhist/sort_keys.hpp"
#include "perfhist/stream_diff.hpp"
#include "perfhist/streams.hpp"
