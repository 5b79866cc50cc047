#include "flags/flag.hpp"

#include <algorithm>

namespace cli {
namespace {

std::string_view long_name(std::string_view names) { return names.substr(names.find("--")); }

}  // namespace

Flags without_clashes(Flags inherited, const Flags& own, std::initializer_list<std::string_view> dropped) {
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

Flags noting_uses(Flags flags, GivenFlags& given) {
  for (Flag& flag : flags) {
    flag.apply = [&given, name = long_name(flag.names), apply = flag.apply](const std::string& value) {
      given.insert(name);
      apply(value);
    };
  }
  return flags;
}

}  // namespace cli
