#pragma once
#include "objects/elf/elf_file.hpp"
#include "objects/go/go_table.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// The table of a binary that Go 1.18 or later has built, with all that it needs of the binary.
std::optional<GoTable> read_go_table(const ElfFile& binary);

}  // namespace PERFHIST_NAMESPACE::objects
