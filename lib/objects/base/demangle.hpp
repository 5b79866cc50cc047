#pragma once
#include <string>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::objects {

inline bool may_be_mangled(const char* name) { return name[0] == '_'; }

/// A C++ name without parameters, qualifiers or return type, or a Rust name without its hash.
/// Any other name, and one that would grow past 16 KiB, is returned as it is.
std::string demangle(const char* name);

}  // namespace PERFHIST_NAMESPACE::objects
