// Functions of one name pair by the ends of their files' paths, since two builds may be in different folders.
#pragma once
#include <set>
#include <string>
#include <string_view>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The last `nr_parts` parts of a path.
inline std::string_view path_tail(std::string_view path, std::size_t nr_parts) {
  std::size_t start = path.size();
  for (; nr_parts > 0 && start > 0; --nr_parts) start = start > 1 ? path.rfind('/', start - 2) + 1 : 0;
  return path.substr(start);
}

/// How many parts it takes to tell the paths apart: 0 if there is only one.
inline std::size_t nr_telling_parts(const std::set<std::string>& paths) {
  const auto tells = [&](std::size_t nr_parts) {
    std::set<std::string_view> tails;
    for (const std::string& path : paths) tails.insert(path_tail(path, nr_parts));
    return tails.size() == paths.size();
  };
  // Past a few parts it doubles, so that a path of countless parts costs little.
  std::size_t nr_parts = 0;
  while (!tells(nr_parts)) nr_parts += nr_parts < 16 ? 1 : nr_parts;
  return nr_parts;
}

}  // namespace PERFHIST_NAMESPACE::detail
