// ELF files that come compressed: `.gnu_debugdata`, and kernel modules.
#pragma once
#include "objects/elf/elf_file.hpp"

namespace PERFHIST_NAMESPACE::objects {

Result<ElfFile> open_xz_image(const std::string& name, std::string_view packed);
Result<ElfFile> open_xz_file(const std::string& path);

}  // namespace PERFHIST_NAMESPACE::objects
