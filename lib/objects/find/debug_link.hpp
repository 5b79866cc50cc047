#pragma once
#include <cstdint>
#include <optional>
#include <string>

#include "objects/elf/elf_file.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// A binary's `.gnu_debuglink`: the name of its debug file, and the CRC-32 of that file.
struct DebugLink {
  std::string name = {};  ///< Empty if there is no link.
  std::optional<std::uint32_t> checksum = {};

  static DebugLink of(const ElfFile& binary);

  /// It reads the whole file.
  bool leads_to(const std::string& path) const;
};

}  // namespace PERFHIST_NAMESPACE::objects
