#pragma once
#include <string_view>

#include "perfhist/sort_key.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE {

/// Describes the key that `name` selects: a key's name or a prefix of it in any case, or `label:KEY`. A
/// prefix of several keys selects the one that it does in perf, or is an error.
Result<SortKey> find_sort_key(std::string_view name);

}  // namespace PERFHIST_NAMESPACE

#ifndef PERFHIST_COMPILED
#include "perfhist/impl/sort_keys.ipp"
#endif
