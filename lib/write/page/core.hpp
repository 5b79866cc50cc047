// What the page takes from the core's internals. No other file of the page names anything in `detail`.
#pragma once
#include "perfhist/detail/base/arena.hpp"
#include "perfhist/detail/base/huge_pages.hpp"
#include "perfhist/detail/base/id.hpp"
#include "perfhist/detail/base/id_index.hpp"
#include "perfhist/detail/base/partition.hpp"
#include "perfhist/detail/base/worker_pool.hpp"
#include "perfhist/detail/port/evlist_copy.hpp"
#include "perfhist/detail/snapshot/path.hpp"
#include "perfhist/detail/snapshot/path_sorter.hpp"
#include "perfhist/detail/store/ids.hpp"
#include "perfhist/detail/store/time_windows.hpp"

namespace PERFHIST_NAMESPACE::write {

using detail::Arena, detail::IdIndex, detail::Partition, detail::reserve_for_filling;
using detail::keys_with_few_values, detail::TimeWindows;
using detail::kPathsAhead, detail::LocationId, detail::Path, detail::PathSorter, detail::to_index;
using detail::WorkerPool;

}  // namespace PERFHIST_NAMESPACE::write
