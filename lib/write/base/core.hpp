// What text and JSON take from the core's internals. No other file of theirs names anything in `detail`.
#pragma once
#include "perfhist/detail/base/worker_pool.hpp"
#include "perfhist/detail/store/thread_state.hpp"
#include "perfhist/detail/view/keys/figures.hpp"
#include "perfhist/detail/view/keys/sort_list.hpp"

namespace PERFHIST_NAMESPACE::write {

using detail::abbreviates, detail::SortWord, detail::split_sort_list;
using detail::Figure, detail::kFigures;
using detail::kStateNames, detail::kWakerNames, detail::WorkerPool;
namespace figures = detail::figures;

}  // namespace PERFHIST_NAMESPACE::write
