#include "objects/go/go_binary.hpp"

#include <algorithm>
#include <array>

#include "objects/elf/relocations.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

// The runtime's record of a module starts with the addresses of the table and of its names. Go has moved the
// word for the trees of inlined calls several times, so each of a range is tried.
constexpr std::size_t kWordOfText = 22, kFirstWordOfTrees = 38, kNrModuleWords = 50;

std::string loaded_bytes(const ElfFile& binary, std::uint64_t address, std::uint64_t size) {
  std::string bytes(std::min(size, binary.identity().size), '\0');
  bytes.resize(binary.read_loaded(address, bytes));
  return bytes;
}

std::optional<GoTable> find_table(const ElfFile& binary, std::uint64_t& address) {
  for (const char* name : {".gopclntab", ".data.rel.ro.gopclntab"}) {
    const ElfSection* section = binary.section_named(name);
    if (section == nullptr) continue;
    address = section->header.sh_addr;
    return GoTable::parse(loaded_bytes(binary, address, section->header.sh_size));
  }
  // A C linker merges it into this section.
  const ElfSection* merged = binary.section_named(".data.rel.ro");
  if (merged == nullptr || binary.section_named(".go.buildinfo") == nullptr) return std::nullopt;
  const std::string bytes = loaded_bytes(binary, merged->header.sh_addr, merged->header.sh_size);
  for (std::size_t at = 0, nr_tries = 0; at < bytes.size() && nr_tries < 8; at += 4) {
    if (!GoTable::starts(std::string_view(bytes).substr(at))) continue;
    address = merged->header.sh_addr + at;
    if (std::optional<GoTable> table = GoTable::parse(bytes.substr(at))) return table;
    ++nr_tries;
  }
  return std::nullopt;
}

/// A section's words as the loader would leave them, if the binary were not moved.
std::vector<std::uint64_t> relocated_words(const ElfFile& binary, const ElfSection& section) {
  const std::size_t word_size = binary.word_size();
  const std::string bytes = loaded_bytes(binary, section.header.sh_addr, section.header.sh_size);
  std::vector<std::uint64_t> words(bytes.size() / word_size);
  Bytes fields(bytes, binary.is_big_endian());
  for (std::uint64_t& word : words) word = fields.number(word_size);
  for (const char* name : {".rela", ".rela.dyn"}) {
    for_each_relocation(binary.section_named(name), [&](const GElf_Rela& relocation) {
      const std::uint64_t index = (relocation.r_offset - section.header.sh_addr) / word_size;
      if (index < words.size()) words[index] = static_cast<std::uint64_t>(relocation.r_addend);
    });
  }
  return words;
}

/// Empty if there is none.
std::vector<std::uint64_t> find_module(const ElfFile& binary, std::uint64_t table, std::uint64_t names) {
  for (const char* name : {".go.module", ".noptrdata", ".data"}) {
    const ElfSection* section = binary.section_named(name);
    if (section == nullptr) continue;
    std::vector<std::uint64_t> words = relocated_words(binary, *section);
    const std::array start = {table, names};
    words.erase(words.begin(), std::ranges::search(words, start).begin());
    if (words.size() >= kNrModuleWords) return words;
  }
  return {};
}

}  // namespace

std::optional<GoTable> read_go_table(const ElfFile& binary) {
  constexpr std::uint64_t kLargestTree = 1 << 20;
  std::uint64_t address = 0;
  std::optional<GoTable> table = find_table(binary, address);
  if (!table) return table;
  const std::vector<std::uint64_t> module = find_module(binary, address, address + table->names_offset());
  if (module.empty()) return table->has_text_start() ? std::move(table) : std::nullopt;
  table->set_text_start(module[kWordOfText]);
  const std::optional<std::uint64_t> last = table->last_tree_offset();
  for (std::size_t word = kFirstWordOfTrees; last && word < kNrModuleWords; ++word) {
    if (table->set_trees(loaded_bytes(binary, module[word], *last + kLargestTree))) break;
  }
  return table;
}

}  // namespace PERFHIST_NAMESPACE::objects
