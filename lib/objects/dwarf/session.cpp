#include "objects/dwarf/session.hpp"

#include <algorithm>
#include <new>
#include <vector>

#include "objects/dwarf/forms.hpp"
#include "objects/dwarf/live_code.hpp"
#include "objects/elf/packed.hpp"

namespace PERFHIST_NAMESPACE::objects::dwarf {
namespace {

[[noreturn]] void throw_out_of_memory() { throw std::bad_alloc(); }

/// A copy of `.debug_frame` in which the entries of dropped functions cover nothing.
std::vector<char> without_dropped_rules(std::string_view table, const ElfFile& file) {
  const LiveCode code(file);
  const std::size_t word = file.word_size();
  std::vector<char> kept(table.begin(), table.end());
  for (Bytes rest(table, file.is_big_endian()); rest.size() != 0;) {
    Encoding encoding;
    Bytes entry = rest.part(take_length(rest, encoding));
    const bool is_common =
        entry.number(encoding.offset_size) == UINT64_MAX >> (64 - 8 * encoding.offset_size);
    const std::uint64_t start = entry.number(word), size = entry.number(word);
    if (entry.ok() && !is_common && !code.has({start, start + size}))
      std::fill_n(&kept[table.size() - rest.size() - entry.size() - word], word, '\0');
  }
  return kept;
}

}  // namespace

Session begin_session(ElfFile& file) {
  const ElfSection* frames = debug_section(file, "frame");
  if (frames == nullptr) return nullptr;
  // libdw would unpack every section that it knows, and follow the link of `dwz`.
  for (const ElfSection& section : file.sections()) {
    if (&section == frames || (section.header.sh_flags & SHF_ALLOC) != 0 ||
        section.header.sh_type != SHT_PROGBITS)
      continue;
    GElf_Shdr header = section.header;
    header.sh_type = SHT_NOBITS;
    gelf_update_shdr(section.handle, &header);
  }
  file.replace(*frames, without_dropped_rules(unpack_section(file, *frames), file));
  errno = 0;
  Session session(dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr));
  if (!session) throw_if_out_of_memory();
  // libdw's own handler would end the process.
  if (session) dwarf_new_oom_handler(session.get(), reinterpret_cast<Dwarf_OOM>(throw_out_of_memory));
  return session;
}

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
