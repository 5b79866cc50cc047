#include "objects/elf/elf_file.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "objects/base/build_id.hpp"
#include "perfhist/detail/base/huge_pages.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

std::string_view as_bytes(const Elf_Data* data) {
  if (data == nullptr || data->d_buf == nullptr) return {};
  return {static_cast<const char*>(data->d_buf), data->d_size};
}

}  // namespace

bool ElfSection::is_named(std::string_view other) const {
  return std::string_view(name, ::strnlen(name, other.size() + 1)) == other;
}

Result<ElfFile> ElfFile::open(const std::string& path) {
  auto file = RegularFile::open(path);
  if (!file.ok()) return file.status();
  return open(*std::move(file));
}

Result<ElfFile> ElfFile::open(RegularFile file) {
  ElfFile elf;
  elf.path_ = file.path();
  elf.file_ = std::move(file);
  PERFHIST_TRY(elf.read_headers());
  return elf;
}

Result<ElfFile> ElfFile::from_image(std::string name, std::vector<char> image) {
  ElfFile elf;
  elf.path_ = std::move(name);
  elf.image_ = std::move(image);
  PERFHIST_TRY(elf.read_headers());
  return elf;
}

void ElfFile::close() {
  if (!file_) return;
  elf_cntl(elf_.get(), ELF_C_FDDONE);
  file_->close();
}

Status ElfFile::read_headers() {
  errno = 0;
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  elf_.reset(file_ ? elf_begin(file_->descriptor(), ELF_C_READ, nullptr)
                   : elf_memory(image_.data(), image_.size()));
  Elf* const elf = elf_.get();
  GElf_Ehdr header;
  if (elf_kind(elf) != ELF_K_ELF || gelf_getehdr(elf, &header) == nullptr) {
    throw_if_out_of_memory();
    return {ErrorCode::format, path_ + ": not an ELF file"};
  }
  machine_ = header.e_machine;

  // libelf reports no sections, and no error, when their headers lie past the end of the file.
  std::size_t nr_sections = 0;
  std::size_t names = 0;
  if (elf_getshdrnum(elf, &nr_sections) != 0 || elf_getshdrstrndx(elf, &names) != 0 ||
      (nr_sections == 0 && header.e_shoff != 0)) {
    return damaged("section headers are missing");
  }
  for (std::size_t index = 0; index < nr_sections; ++index) {
    ElfSection& section = sections_.emplace_back();
    section.handle = elf_getscn(elf, index);
    if (gelf_getshdr(section.handle, &section.header) == nullptr) return damaged("bad section header");
    const char* name = elf_strptr(elf, names, section.header.sh_name);
    if (name == nullptr) throw_if_out_of_memory();
    if (name != nullptr) section.name = name;
  }

  std::size_t nr_segments = 0;
  if (elf_getphdrnum(elf, &nr_segments) != 0) return damaged("program headers are missing");
  for (std::size_t index = 0; index < nr_segments; ++index) {
    if (gelf_getphdr(elf, static_cast<int>(index), &segments_.emplace_back()) == nullptr) {
      return damaged("bad program header");
    }
  }
  // Older versions of `perf inject --jit` wrote no program header, so the sections must stand in.
  for (const ElfSection& section : sections_) {
    const GElf_Shdr& code = section.header;
    if (nr_segments != 0 || header.e_type == ET_REL || (code.sh_flags & SHF_EXECINSTR) == 0) continue;
    segments_.push_back(
        {.p_type = PT_LOAD, .p_offset = code.sh_offset, .p_vaddr = code.sh_addr, .p_filesz = code.sh_size});
  }
  build_id_ = read_build_id();
  if (build_id_.empty()) throw_if_out_of_memory();
  return {};
}

std::string ElfFile::read_build_id() const {
  std::string id;
  // libelf keeps a copy of each note that it reads, and any number of headers may point at the same bytes. So
  // the total is limited.
  std::uint64_t budget = 1 << 20;
  const auto search = [&](std::uint64_t offset, std::uint64_t size, std::uint64_t alignment) {
    if (!id.empty() || size == 0 || size > budget) return;
    budget -= size;
    const bool wide = alignment == 8;
    const Elf_Data* notes = elf_getdata_rawchunk(elf_.get(), static_cast<std::int64_t>(offset), size,
                                                 wide ? ELF_T_NHDR8 : ELF_T_NHDR);
    id = build_id_in_notes(as_bytes(notes), wide ? 8 : 4);
  };
  for (const ElfSection& section : sections_) {
    const GElf_Shdr& header = section.header;
    if (header.sh_type == SHT_NOTE) search(header.sh_offset, header.sh_size, header.sh_addralign);
  }
  for (const GElf_Phdr& segment : segments_) {
    if (segment.p_type == PT_NOTE) search(segment.p_offset, segment.p_filesz, segment.p_align);
  }
  return id;
}

const ElfSection* ElfFile::section_named(std::string_view name) const {
  const auto found = std::ranges::find_if(sections_, [&](const ElfSection& s) { return s.is_named(name); });
  return found == sections_.end() ? nullptr : &*found;
}

const ElfSection* ElfFile::section_of_type(unsigned type) const {
  const auto found = std::ranges::find(sections_, type, [](const ElfSection& s) { return s.header.sh_type; });
  return found == sections_.end() ? nullptr : &*found;
}

bool ElfFile::is_debug_only() const {
  const ElfSection* text = section_named(".text");
  return text != nullptr && text->header.sh_type == SHT_NOBITS;
}

Elf_Data* ElfFile::data(const ElfSection& section) {
  errno = 0;
  Elf_Data* data = elf_getdata(section.handle, nullptr);
  if (data == nullptr) throw_if_out_of_memory();
  return data != nullptr && (data->d_buf != nullptr || data->d_size == 0) ? data : nullptr;
}

std::string_view ElfFile::bytes(const ElfSection& section) { return as_bytes(data(section)); }

Bytes ElfFile::fields_of(std::string_view section_name) const {
  const ElfSection* section = section_named(section_name);
  return {section != nullptr ? bytes(*section) : std::string_view(), is_big_endian()};
}

void ElfFile::replace(const ElfSection& section, std::vector<char> contents) {
  Elf_Data* held = data(section);
  GElf_Shdr header;
  if (held == nullptr || gelf_getshdr(section.handle, &header) == nullptr) return;
  std::vector<char>& kept = replacements_.emplace_back(std::move(contents));
  held->d_buf = kept.data();
  held->d_type = ELF_T_BYTE;
  header.sh_size = held->d_size = kept.size();
  header.sh_flags &= ~GElf_Xword{SHF_COMPRESSED};
  gelf_update_shdr(section.handle, &header);
}

Status ElfFile::append_strings(const ElfSection& symbols, std::string& names) const {
  const std::size_t index = symbols.header.sh_link;
  if (index >= sections_.size() || sections_[index].header.sh_type != SHT_STRTAB) {
    return damaged("a symbol table has no string table");
  }
  const std::uint64_t offset = sections_[index].header.sh_offset;
  const std::uint64_t size = sections_[index].header.sh_size;
  const std::uint64_t file_size = file_ ? file_->identity().size : image_.size();
  const auto cut_short = [&] { return damaged("a string table runs past the end of the file"); };
  if (offset > file_size || size > file_size - offset) return cut_short();
  const std::size_t start = names.size();
  if (start + size >= UINT32_MAX) return {ErrorCode::limit, path_ + ": over 4 GiB of symbol names"};

  detail::reserve_for_filling(names, start + size + 1);
  names.resize(start + size + 1);  // The extra NUL ends a last name that has none.
  if (!file_) {
    std::memcpy(&names[start], image_.data() + offset, size);
    return {};
  }
  const auto count = file_->read(offset, {&names[start], size});
  if (!count.ok()) return count.status();
  return *count == size ? Status() : cut_short();
}

std::size_t ElfFile::read_loaded(std::uint64_t address, std::span<char> buffer) const {
  for (const GElf_Phdr& segment : segments_) {
    const std::uint64_t skipped = address - segment.p_vaddr;
    if (segment.p_type != PT_LOAD || skipped >= segment.p_filesz) continue;
    const std::uint64_t offset = segment.p_offset + skipped;
    buffer = buffer.first(std::min<std::uint64_t>(buffer.size(), segment.p_filesz - skipped));
    if (file_) {
      const Result<std::size_t> count = file_->read(offset, buffer);
      return count.ok() ? *count : 0;
    }
    const std::string_view image(image_.data(), image_.size());
    return offset < image.size() ? image.copy(buffer.data(), buffer.size(), offset) : 0;
  }
  return 0;
}

Status ElfFile::damaged(const std::string& cause) const {
  throw_if_out_of_memory();
  return {ErrorCode::format, path_ + ": damaged ELF file (" + cause + ")"};
}

}  // namespace PERFHIST_NAMESPACE::objects
