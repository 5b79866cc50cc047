#pragma once
#include <elfutils/libdw.h>

#include <algorithm>
#include <memory>
#include <new>

#include "objects/elf/packed.hpp"

namespace PERFHIST_NAMESPACE::objects::dwarf {

struct EndDwarf {
  void operator()(Dwarf* dwarf) const { dwarf_end(dwarf); }
};

using Session = std::unique_ptr<Dwarf, EndDwarf>;

[[noreturn]] inline void throw_out_of_memory() { throw std::bad_alloc(); }

/// libdw's own handler would end the process.
inline void handle_out_of_memory(Dwarf* dwarf) {
  dwarf_new_oom_handler(dwarf, reinterpret_cast<Dwarf_OOM>(throw_out_of_memory));
}

/// Null if the file has no DWARF. The file must outlive it.
inline Session begin_session(ElfFile& file) {
  // libdw decompresses every section that it knows, so those about variables and macros are hidden from it.
  // It would also follow the link of `dwz` by itself, and not check the build id.
  static constexpr std::string_view kHidden[] = {".debug_loc",       ".debug_loclists", ".debug_macro",
                                                 ".debug_macinfo",   ".debug_pubnames", ".debug_aranges",
                                                 ".gnu_debugaltlink"};
  for (const ElfSection& section : file.sections()) {
    if (std::ranges::none_of(kHidden, [&](std::string_view name) { return section.is_named(name); })) {
      unpack_zstd_section(file, section);
      continue;
    }
    GElf_Shdr header = section.header;
    header.sh_type = SHT_NOBITS;
    gelf_update_shdr(section.handle, &header);
  }
  errno = 0;
  Session session(dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr));
  if (!session) throw_if_out_of_memory();
  if (session) handle_out_of_memory(session.get());
  return session;
}

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
