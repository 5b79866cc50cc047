#include "objects/find/debug_link.hpp"

#include <zlib.h>

#include <vector>

namespace PERFHIST_NAMESPACE::objects {

DebugLink DebugLink::of(const ElfFile& binary) {
  const Bytes section = binary.fields_of(".gnu_debuglink");
  DebugLink link{.name = std::string(Bytes(section).text())};
  // The name and its NUL are padded to four bytes.
  if (Bytes rest = section.at((link.name.size() + 4) / 4 * 4); rest.size() >= 4) link.checksum = rest.u32();
  return link;
}

bool DebugLink::leads_to(const std::string& path) const {
  const Result<RegularFile> file = RegularFile::open(path);
  if (!checksum || !file.ok()) return false;
  std::vector<char> piece(std::size_t{128} << 10);
  uLong sum = 0;
  for (std::uint64_t offset = 0; offset < file->identity().size; offset += piece.size()) {
    const Result<std::size_t> size = file->read(offset, piece);
    if (!size.ok()) return false;
    sum = crc32(sum, reinterpret_cast<const Bytef*>(piece.data()), static_cast<uInt>(*size));
  }
  return sum == *checksum;
}

}  // namespace PERFHIST_NAMESPACE::objects
