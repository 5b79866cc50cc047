// Call trees and diffs.
#include "perfhist/impl/block_diff.ipp"
#include "perfhist/impl/callchain.ipp"
#include "perfhist/impl/diff.ipp"
#include "perfhist/impl/stream_diff.ipp"
