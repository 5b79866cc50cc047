// What comes compressed: `.gnu_debugdata`, kernel modules, and debug sections.
#pragma once
#include "objects/elf/elf_file.hpp"

namespace PERFHIST_NAMESPACE::objects {

Result<ElfFile> open_xz_image(const std::string& name, std::string_view packed);

/// Unpacks a module whose name ends in `.ko.xz`, `.ko.zst` or `.ko.gz`, and opens any other file as it is.
Result<ElfFile> open_maybe_packed(const std::string& path);

/// `.debug_NAME`, or its old compressed form `.zdebug_NAME`, or null.
inline const ElfSection* debug_section(const ElfFile& file, const std::string& name) {
  const ElfSection* section = file.section_named(".debug_" + name);
  return section != nullptr ? section : file.section_named(".zdebug_" + name);
}

/// Replaces a compressed section by its contents, and returns them. Empty if it is damaged or past the limit.
std::string_view unpack_section(ElfFile& file, const ElfSection& section);

}  // namespace PERFHIST_NAMESPACE::objects
