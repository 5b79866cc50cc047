#include "objects/elf/live_code.hpp"

#include <algorithm>
#include <climits>

namespace PERFHIST_NAMESPACE::objects {

LiveCode::LiveCode(const ElfFile& file) {
  if (file.segments().empty()) return;  // It is not linked, so its debug information has no addresses yet.
  std::vector<Range> all;
  for (const ElfSection& section : file.sections()) {
    const GElf_Shdr& header = section.header;
    if ((header.sh_flags & SHF_EXECINSTR) != 0 && header.sh_size != 0)
      all.push_back({header.sh_addr, header.sh_addr + header.sh_size});
  }
  std::ranges::sort(all, {}, &Range::start);
  for (const Range& range : all) {
    if (sections_.empty() || range.start > sections_.back().end) sections_.push_back(range);
    sections_.back().end = std::max(sections_.back().end, range.end);
  }

  const ElfSection* table = file.section_of_type(SHT_SYMTAB);
  if (sections_.empty() || sections_[0].start != 0 || table == nullptr) return;
  Elf_Data* const symbols = ElfFile::data(*table);
  GElf_Sym symbol;
  for (int index = 0; index < INT_MAX && gelf_getsym(symbols, index, &symbol) != nullptr; ++index) {
    if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size != 0)
      function_ends_.push_back(symbol.st_value + symbol.st_size);
  }
  std::ranges::sort(function_ends_);
}

bool LiveCode::has(Range range) const {
  const auto next = std::ranges::upper_bound(sections_, range.start, {}, &Range::start);
  return next != sections_.begin() && range.start < std::min(next[-1].end, range.end) &&
         (range.start != 0 || std::ranges::binary_search(function_ends_, range.end));
}

}  // namespace PERFHIST_NAMESPACE::objects
