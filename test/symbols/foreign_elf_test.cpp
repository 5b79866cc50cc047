// ARM files of both byte orders, written by hand so that no cross compiler is needed.
#include <elf.h>

#include "fixture.hpp"

using namespace perfhist;
using namespace perfhist::test;
using namespace std::string_literals;

namespace {

constexpr std::size_t load_address = 0x10000, plt = 0x800, text = 0x900;

std::string arm_library(bool big_endian) {
  const auto pack = [&](std::size_t width, std::initializer_list<std::size_t> values) {
    std::string bytes;
    for (const std::size_t value : values) {
      for (std::size_t i = 0; i < width; ++i) {
        bytes += static_cast<char>(value >> 8 * (big_endian ? width - 1 - i : i));
      }
    }
    return bytes;
  };
  std::string names(1, '\0');
  const auto name = [&](const std::string& added) {
    names += added + '\0';
    return names.size() - added.size() - 1;
  };
  const auto symbol = [&](const char* called, std::size_t offset, std::size_t size, std::size_t type,
                          std::size_t section) {
    return pack(4, {name(called), load_address + offset, size}) + pack(1, {type, 0}) + pack(2, {section});
  };

  std::string image(0x1000, '\0');
  std::string headers(sizeof(Elf32_Shdr), '\0');
  const auto section = [&](const char* called, std::size_t type, std::size_t offset,
                           const std::string& bytes) {
    image.replace(offset, bytes.size(), bytes);
    const bool is_symbols = type == SHT_DYNSYM;  // Linked to section 6, the strings.
    headers += pack(4, {name(called), type, SHF_ALLOC, load_address + offset, offset, bytes.size(),
                        is_symbols ? 6U : 0U, 0, 4, is_symbols ? sizeof(Elf32_Sym) : 0});
  };
  section(".text", SHT_PROGBITS, text, std::string(0x100, '\0'));
  section(".plt", SHT_PROGBITS, plt, std::string(20 + 2 * 12, '\0'));
  section(".note", SHT_NOTE, 0x100, pack(4, {4, 4, NT_GNU_BUILD_ID}) + "GNU\0\x12\x34\x56\x78"s);
  section(".rel.plt", SHT_REL, 0x140, pack(4, {0x20000, 1 << 8 | R_ARM_JUMP_SLOT, 0x20004, R_ARM_IRELATIVE}));
  section(".dynsym", SHT_DYNSYM, 0x200,
          std::string(sizeof(Elf32_Sym), '\0') + symbol("puts", 0, 0, STT_FUNC, SHN_UNDEF) +
              symbol("thumb", text + 1, 16, STT_FUNC, 1) + symbol("$d.1", text + 8, 0, STT_NOTYPE, 1) +
              symbol("absolute", text + 16, 16, STT_FUNC, SHN_ABS) +
              symbol("label", text + 32, 0, STT_NOTYPE, 1));
  section("", SHT_STRTAB, 0x400, std::string(names));

  std::string start = ELFMAG + pack(1, {ELFCLASS32, big_endian ? 2U : 1U, EV_CURRENT});
  start.resize(EI_NIDENT);
  start += pack(2, {ET_DYN, EM_ARM}) + pack(4, {EV_CURRENT, 0, sizeof(Elf32_Ehdr), image.size(), 0}) +
           pack(2, {sizeof(Elf32_Ehdr), sizeof(Elf32_Phdr), 1, sizeof(Elf32_Shdr), 7, 6}) +
           pack(4, {PT_LOAD, 0, load_address, load_address, image.size(), image.size(), PF_R | PF_X, 0x1000});
  return image.replace(0, start.size(), start) + headers;
}

}  // namespace

TEST_CASE_METHOD(SymbolsFixture, "a 32-bit ARM file is read in either byte order", "[symbols]") {
  const Dso dso{.path = write("/arm.so", arm_library(GENERATE(false, true))), .build_id = "12345678"};
  CHECK(name_at(dso, text) == "thumb");
  CHECK(name_at(dso, text + 15) == "thumb");
  CHECK(name_at(dso, text + 16) == "?");
  CHECK(name_at(dso, text + 40) == "label");
  CHECK(name_at(dso, plt + 19) == ".plt");
  CHECK(name_at(dso, plt + 20) == "puts@plt");
  CHECK(name_at(dso, plt + 32) == "offset_0x820@plt");
  CHECK(name_at(dso, plt + 44) == "?");
  CHECK(symbolizer().take_warnings().empty());
}
