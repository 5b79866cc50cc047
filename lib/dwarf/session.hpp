#pragma once
#include <elfutils/libdw.h>

#include <memory>
#include <new>

#include "symbols/elf_file.hpp"

namespace perfhist::dwarf {

struct EndDwarf {
  void operator()(Dwarf* dwarf) const { dwarf_end(dwarf); }
};

using Session = std::unique_ptr<Dwarf, EndDwarf>;

[[noreturn]] inline void throw_out_of_memory() { throw std::bad_alloc(); }

/// Null if the file has no DWARF. The file must outlive it.
inline Session begin_session(const symbols::ElfFile& file) {
  errno = 0;
  Session session(dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr));
  if (!session) symbols::throw_if_out_of_memory();
  // libdw's own handler would end the process.
  if (session) dwarf_new_oom_handler(session.get(), reinterpret_cast<Dwarf_OOM>(throw_out_of_memory));
  return session;
}

}  // namespace perfhist::dwarf
