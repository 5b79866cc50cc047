#pragma once
#include <gelf.h>

#include <cerrno>
#include <new>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "arch/arch.hpp"
#include "objects/base/bytes.hpp"
#include "objects/base/regular_file.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// libelf and libdw report a lack of memory as they do a bad file. Clear `errno` before their call, and call
/// this after a failure to tell the two apart.
inline void throw_if_out_of_memory() {
  if (errno == ENOMEM) throw std::bad_alloc();
}

struct ElfSection {
  Elf_Scn* handle = nullptr;
  GElf_Shdr header = {};
  const char* name = "";

  bool is_named(std::string_view other) const;
};

/// An open ELF file of either class and byte order. It is read, not mapped: a mapping would add to the
/// resident set, and raise SIGBUS if a build truncated the file meanwhile.
class ElfFile {
 public:
  /// Fails with `ErrorCode::io` if the file cannot be opened, and `format` if it is foreign or damaged.
  static Result<ElfFile> open(const std::string& path);
  static Result<ElfFile> open(RegularFile file);
  static Result<ElfFile> from_image(std::string name, std::vector<char> image);

  const std::string& path() const { return path_; }
  /// All zero for an image.
  FileIdentity identity() const { return file_ ? file_->identity() : FileIdentity(); }
  /// Whether it was written to since it was opened, so that what was read may be of two builds.
  bool has_changed() const { return file_ && file_->has_changed(); }
  /// Gives up the descriptor. What libelf has read stays, and it reads no more.
  void close();
  Elf* handle() const { return elf_.get(); }
  const arch::Arch& arch() const { return arch::of_elf_machine(machine_); }
  const std::string& build_id() const { return build_id_; }
  /// By section index.
  const std::vector<ElfSection>& sections() const { return sections_; }
  const std::vector<GElf_Phdr>& segments() const { return segments_; }

  /// The first such section, or null.
  const ElfSection* section_named(std::string_view name) const;
  const ElfSection* section_of_type(unsigned type) const;

  /// True for a separate debug file, whose code is left out and whose file offsets mean nothing.
  bool is_debug_only() const;

  /// A section's contents for libelf's getters, valid as long as this object. Null if damaged.
  static Elf_Data* data(const ElfSection& section);
  /// The same as bytes. Empty if damaged.
  static std::string_view bytes(const ElfSection& section);
  /// The same, to be read in the file's byte order. Empty if there is no such section.
  Bytes fields_of(std::string_view section_name) const;
  bool is_big_endian() const { return elf_getident(elf_.get(), nullptr)[EI_DATA] == ELFDATA2MSB; }
  std::size_t word_size() const { return gelf_getclass(elf_.get()) == ELFCLASS32 ? 4 : 8; }
  /// Gives a compressed section its plain contents, for libelf's later callers.
  void replace(const ElfSection& section, std::vector<char> contents);

  /// Appends the string table of `symbols` to `names`, without keeping a second copy.
  Status append_strings(const ElfSection& symbols, std::string& names) const;

  /// Copies what is loaded from the virtual `address` on, up to the end of its segment. Returns how many
  /// bytes.
  std::size_t read_loaded(std::uint64_t address, std::span<char> buffer) const;

  Status damaged(const std::string& cause) const;

 private:
  struct EndElf {
    void operator()(Elf* elf) const { elf_end(elf); }
  };

  Status read_headers();
  std::string read_build_id() const;

  std::string path_;
  std::optional<RegularFile> file_;
  std::vector<char> image_;
  std::vector<std::vector<char>> replacements_;
  std::unique_ptr<Elf, EndElf> elf_;
  unsigned machine_ = EM_NONE;
  std::vector<ElfSection> sections_;
  std::vector<GElf_Phdr> segments_;
  std::string build_id_;
};

}  // namespace PERFHIST_NAMESPACE::objects
