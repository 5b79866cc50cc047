#pragma once
#include <string>
#include <string_view>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// `a/./b/../c` is `a/c`. `<filesystem>` would do the same, but every host would have to compile it.
std::string plain_path(std::string_view path);

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/base/plain_path.ipp"
#endif
