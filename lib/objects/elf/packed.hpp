// What comes compressed: `.gnu_debugdata`, kernel modules, and debug sections in zstd.
#pragma once
#include "objects/elf/elf_file.hpp"

namespace PERFHIST_NAMESPACE::objects {

Result<ElfFile> open_xz_image(const std::string& name, std::string_view packed);

/// Unpacks a module whose name ends in `.ko.xz`, `.ko.zst` or `.ko.gz`, and opens any other file as it is.
Result<ElfFile> open_maybe_packed(const std::string& path);

/// Replaces a section that is compressed with zstd by its contents, which libelf does only from 0.189. One
/// that is damaged or past the limit stays as it is, and so counts as absent.
void unpack_zstd_section(ElfFile& file, const ElfSection& section);

}  // namespace PERFHIST_NAMESPACE::objects
