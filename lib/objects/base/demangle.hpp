#pragma once
#include <cstring>
#include <string>
#include <string_view>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::objects {

inline bool may_be_mangled(const char* name) {
  return name[0] == '_' || name[0] == 'L' || std::string_view(name, ::strnlen(name, 4)) == "caml";
}

/// A C++ name without parameters, qualifiers or return type, a Rust name without its hash, or an OCaml or
/// Java name. Any other name, and one over 64 KiB or that would grow past 16 KiB, is returned as it is.
std::string demangle(const char* name);

}  // namespace PERFHIST_NAMESPACE::objects
