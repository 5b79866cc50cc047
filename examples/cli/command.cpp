#include "command.hpp"

#include <algorithm>

namespace cli {

Flags without_clashes(Flags inherited, const Flags& own, std::initializer_list<std::string_view> dropped) {
  const auto long_name = [](std::string_view names) { return names.substr(names.find("--")); };
  std::erase_if(inherited, [&](const Flag& flag) {
    return std::ranges::count(dropped, long_name(flag.names)) > 0 ||
           std::ranges::any_of(
               own, [&](const Flag& taken) { return long_name(taken.names) == long_name(flag.names); });
  });
  for (const Flag& taken : own) {
    for (Flag& flag : inherited) {
      if (taken.names[2] == ',' && std::string_view(flag.names).starts_with({taken.names, 3}))
        flag.names += 3;
    }
  }
  return inherited;
}

}  // namespace cli
