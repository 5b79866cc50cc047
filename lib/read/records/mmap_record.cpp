#include "read/records/mmap_record.hpp"

#include <sys/mman.h>
#include <sys/sysmacros.h>

#include <algorithm>

#include "read/base/core.hpp"

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

/// The 24 bytes of an MMAP2 record that say which file is mapped, read both ways.
struct MappedFile {
  explicit MappedFile(Cursor fields) : bytes(Cursor(fields).take(24)) {
    major = fields.u32();
    minor = fields.u32();
    inode = fields.u64();
    generation = fields.u64();
  }

  [[nodiscard]] std::size_t id_size() const { return static_cast<unsigned char>(bytes[0]); }
  [[nodiscard]] std::string_view id() const { return bytes.substr(4, id_size()); }

  /// A record's flag cannot be trusted: while any tool asks for build ids, the kernel also sets it on records
  /// that have a device and an inode.
  [[nodiscard]] bool looks_like_id() const {
    const bool is_too_wide_for_inode = major >> 12 != 0 || minor >> 20 != 0 || generation > UINT32_MAX;
    if (is_too_wide_for_inode) return true;
    // A disk such as 8:1 with no generation has the form of an id, but one real id in 2^24 starts like that.
    if (minor < 256 && inode != 0) return false;
    // An id is a size and its bytes, with zeros around them.
    return id_size() > 0 && id_size() <= 20 && bytes.find_first_not_of('\0', 1) >= 4 &&
           bytes.find_first_not_of('\0', 4 + id_size()) == std::string_view::npos;
  }

  std::string_view bytes;
  std::uint32_t major = 0, minor = 0;
  std::uint64_t inode = 0, generation = 0;
};

}  // namespace

MmapRecord::MmapRecord(const Record& record) {
  Cursor fields = record.fields();
  mapping.pid = fields.i32();
  mapping.mode = record.mode();
  fields.take(4);  // tid
  mapping.start = fields.u64();
  mapping.end = mapping.start + std::min(fields.u64(), UINT64_MAX - mapping.start);
  mapping.file_offset = fields.u64();
  mapping.executable = (record.misc & PERF_RECORD_MISC_MMAP_DATA) == 0;

  bool is_huge_page = false;
  if (record.type == PERF_RECORD_MMAP2) {
    const MappedFile file(fields.part(24));
    if ((record.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0 && file.looks_like_id()) {
      build_id = to_hex(file.id());
    } else {
      mapping.device = makedev(file.major, file.minor);
      mapping.inode = file.inode;
      mapping.generation = file.generation;
    }
    mapping.executable = (fields.u32() & PROT_EXEC) != 0;
    is_huge_page = (fields.u32() & MAP_HUGETLB) != 0;
  }
  mapping.path = is_huge_page ? "/anon_hugepage" : fields.last_text();
  mapping.build_id = build_id;
}

}  // namespace PERFHIST_NAMESPACE::read::perf
