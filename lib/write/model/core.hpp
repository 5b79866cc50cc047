// The core's grammar and figures, as reports see them. No other file here names anything in `detail`.
#pragma once
#include "perfhist/detail/view/keys/figures.hpp"
#include "perfhist/detail/view/keys/sort_list.hpp"

namespace PERFHIST_NAMESPACE::write {

using detail::abbreviates, detail::SortWord, detail::split_sort_list;
using detail::Figure, detail::kFigures;
namespace figures = detail::figures;

}  // namespace PERFHIST_NAMESPACE::write
