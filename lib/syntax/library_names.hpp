#pragma once
#include <algorithm>
#include <array>
#include <string_view>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::text {

/// Whether a function is of a language's standard library or start-up code, which is compiled into programs.
inline bool is_of_standard_library(std::string_view name) {
  constexpr std::array<std::string_view, 15> kStarts = {
      "std::",    "__gnu_cxx::", "operator new", "operator delete", "core::",
      "alloc::",  "hashbrown::", "__rust",       "__rdl_",          "runtime.",
      "runtime/", "internal/",   "syscall.",     "__libc_",         "_start"};
  constexpr std::array<std::string_view, 3> kTraits = {" as core::", " as alloc::", " as std::"};
  if (name.ends_with("@plt")) return true;
  // Rust's `<TYPE as TRAIT>::method` is the program's own if its type is, and such a type has a path.
  const bool is_rust_method = name.starts_with('<');
  name.remove_prefix(std::min(name.find_first_not_of("<&*["), name.size()));
  const bool has_plain_type = is_rust_method && std::ranges::any_of(kTraits, [&](std::string_view trait) {
                                return name.find(trait) < name.find("::");
                              });
  return has_plain_type || std::ranges::any_of(kStarts, [&](std::string_view start) {
           return name.starts_with(start) && (start != "_start" || name == start);
         });
}

}  // namespace PERFHIST_NAMESPACE::text
