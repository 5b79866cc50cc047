// Hists and what is built on their entries.
#include "perfhist/impl/hists.ipp"
#include "perfhist/detail/snapshot/path_sorter.ipp"
#include "perfhist/impl/block_hist_entry.ipp"
#include "perfhist/impl/hist_entry_ops.ipp"
