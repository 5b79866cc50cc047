#pragma once
#include <climits>

#include "objects/elf/elf_file.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// Calls `visit(const GElf_Rela&)` for each entry of a section of relocations, which may be null.
template <typename Visit>
void for_each_relocation(const ElfSection* section, Visit visit) {
  Elf_Data* data = section != nullptr ? ElfFile::data(*section) : nullptr;
  if (data == nullptr) return;
  for (int i = 0; i < INT_MAX; ++i) {
    GElf_Rela relocation;
    if (section->header.sh_type == SHT_RELA) {
      if (gelf_getrela(data, i, &relocation) == nullptr) return;
    } else {
      GElf_Rel plain;
      if (gelf_getrel(data, i, &plain) == nullptr) return;
      relocation = {plain.r_offset, plain.r_info, 0};
    }
    visit(relocation);
  }
}

}  // namespace PERFHIST_NAMESPACE::objects
