#include "objects/elf/packed.hpp"

#include <absl/strings/str_cat.h>

#include "codec/codec.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

using NewDecoder = Result<std::unique_ptr<codec::Stream>> (*)();

constexpr std::size_t kLargestImage = std::size_t{256} << 20;

Result<std::vector<char>> unpack(NewDecoder new_decoder, std::string_view packed, std::size_t most) {
  constexpr std::size_t kStep = 1024;  // So that the limit is not passed by much.
  auto decoder = new_decoder();
  if (!decoder.ok()) return decoder.status();
  std::vector<char> plain;
  const auto append = [&](std::string_view bytes) { plain.insert(plain.end(), bytes.begin(), bytes.end()); };
  for (std::size_t at = 0; at < packed.size(); at += kStep) {
    PERFHIST_TRY((*decoder)->feed(packed.substr(at, kStep), append));
    if (plain.size() > most)
      return Status(ErrorCode::limit, absl::StrCat("it unpacks to over ", most >> 20, " MiB"));
  }
  PERFHIST_TRY((*decoder)->finish(append));
  return plain;
}

Result<ElfFile> open_image(NewDecoder new_decoder, const std::string& name, std::string_view packed) {
  Result<std::vector<char>> image = unpack(new_decoder, packed, kLargestImage);
  if (!image.ok()) return Status(image.status().code(), name + ": " + image.status().message());
  return ElfFile::from_image(name, *std::move(image));
}

}  // namespace

Result<ElfFile> open_xz_image(const std::string& name, std::string_view packed) {
  return open_image(codec::xz_decoder, name, packed);
}

Result<ElfFile> open_maybe_packed(const std::string& path) {
  static constexpr std::pair<std::string_view, NewDecoder> kSuffixes[] = {
      {".ko.xz", codec::xz_decoder}, {".ko.zst", codec::zstd_decoder}, {".ko.gz", codec::gzip_decoder}};
  for (const auto& [suffix, new_decoder] : kSuffixes) {
    if (!path.ends_with(suffix)) continue;
    const Result<std::string> packed = read_whole_file(path);
    return packed.ok() ? open_image(new_decoder, path, *packed) : packed.status();
  }
  return ElfFile::open(path);
}

std::string_view unpack_section(ElfFile& file, const ElfSection& section) {
  constexpr unsigned kZstd = 2;  // ELFCOMPRESS_ZSTD, which libelf unpacks only from 0.189.
  const std::string_view stored = ElfFile::bytes(section);
  const bool is_old = std::string_view(section.name).starts_with(".z") && stored.starts_with("ZLIB");
  GElf_Shdr now;
  if (!is_old && (gelf_getshdr(section.handle, &now) == nullptr || (now.sh_flags & SHF_COMPRESSED) == 0))
    return stored;
  GElf_Chdr header;
  if (!is_old && gelf_getchdr(section.handle, &header) != nullptr && header.ch_type == kZstd) {
    const std::string_view packed = stored.substr(gelf_fsize(file.handle(), ELF_T_CHDR, 1, EV_CURRENT));
    if (header.ch_size > std::max(kLargestImage, 100 * packed.size())) return {};
    Result<std::vector<char>> plain = unpack(codec::zstd_decoder, packed, header.ch_size);
    if (!plain.ok() || plain->size() != header.ch_size) return {};
    file.replace(section, *std::move(plain));
    return ElfFile::bytes(section);
  }
  errno = 0;
  if ((is_old ? elf_compress_gnu : elf_compress)(section.handle, 0, 0) >= 0) return ElfFile::bytes(section);
  throw_if_out_of_memory();
  return {};
}

}  // namespace PERFHIST_NAMESPACE::objects
