// The maps of code that the kernel generates or loads.
#pragma once
#include <cstdint>
#include <string>

#include "read/base/core.hpp"

namespace PERFHIST_NAMESPACE::read {

/// Code that is one function, such as a BPF program.
inline Map ksymbol_map(std::uint64_t start, std::uint64_t end, const std::string& name) {
  return {start, end, start, SharedDso({.kind = DsoKind::ksymbol, .path = name, .name = name})};
}

/// Takes the place of code that was unloaded, so that what comes there next never gets its name.
inline Map unloaded_map(std::uint64_t start, std::uint64_t end) {
  return {start, end, 0, SharedDso(dso_at_path("[unknown]"))};
}

}  // namespace PERFHIST_NAMESPACE::read
