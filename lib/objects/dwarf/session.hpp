#pragma once
#include <elfutils/libdw.h>

#include <memory>

#include "objects/elf/elf_file.hpp"

namespace PERFHIST_NAMESPACE::objects::dwarf {

struct EndDwarf {
  void operator()(Dwarf* dwarf) const { dwarf_end(dwarf); }
};

using Session = std::unique_ptr<Dwarf, EndDwarf>;

/// Opens `.debug_frame` for libdw, and no other section. Null if there is none. The file must outlive it.
Session begin_session(ElfFile& file);

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
