#pragma once
#include <algorithm>
#include <cstdint>
#include <vector>

#include "perfhist/detail/resolver.hpp"
#include "perfhist/detail/row_table.hpp"

namespace perfhist::detail {

/// Resolves one sampled place of each object, the hottest object first. Warnings come in the order of
/// loading, so the missing binary that matters most is the first to be named.
inline void load_hottest_objects_first(const RowTable& rows, const Tables& tables, Resolver& resolver) {
  struct Object {
    std::uint64_t period = 0;
    LocationId leaf = kNone;
  };
  std::vector<Object> objects(tables.dsos.size());
  for (std::uint32_t index = 0; index < rows.size(); ++index) {
    const LocationId leaf = tables.list(rows[index].stack).ids[0];
    Object& object = objects[tables.locations[leaf].dso()];
    object = {object.period + magnitude(rows[index].weight.period), leaf};
  }
  std::erase_if(objects, [](const Object& object) { return object.period == 0; });
  std::sort(objects.begin(), objects.end(), [](const Object& a, const Object& b) {
    return a.period != b.period ? a.period > b.period : a.leaf < b.leaf;
  });
  for (const Object& object : objects) resolver.resolve(object.leaf);
}

}  // namespace perfhist::detail
