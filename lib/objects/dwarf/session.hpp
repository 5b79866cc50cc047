#pragma once
#include <elfutils/libdw.h>

#include <memory>
#include <new>

#include "objects/elf/elf_file.hpp"

namespace PERFHIST_NAMESPACE::objects::dwarf {

struct EndDwarf {
  void operator()(Dwarf* dwarf) const { dwarf_end(dwarf); }
};

using Session = std::unique_ptr<Dwarf, EndDwarf>;

[[noreturn]] inline void throw_out_of_memory() { throw std::bad_alloc(); }

/// Null if the file has no DWARF. The file must outlive it.
inline Session begin_session(const ElfFile& file) {
  // libdw decompresses every section that it knows, so those about variables and macros are hidden from it.
  for (const char* name : {".debug_loc", ".debug_loclists", ".debug_macro", ".debug_macinfo",
                           ".debug_pubnames", ".debug_aranges"}) {
    const objects::ElfSection* section = file.section_named(name);
    if (section == nullptr) continue;
    GElf_Shdr header = section->header;
    header.sh_type = SHT_NOBITS;
    gelf_update_shdr(section->handle, &header);
  }
  errno = 0;
  Session session(dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr));
  if (!session) throw_if_out_of_memory();
  // libdw's own handler would end the process.
  if (session) dwarf_new_oom_handler(session.get(), reinterpret_cast<Dwarf_OOM>(throw_out_of_memory));
  return session;
}

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
