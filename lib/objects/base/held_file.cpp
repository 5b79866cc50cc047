#include "objects/base/held_file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

namespace PERFHIST_NAMESPACE::objects {
namespace {

/// Every file system can seek this far, and few binaries reach it.
std::int64_t unusual_position() {
  static std::atomic<std::uint32_t> count = 0;
  const std::uint64_t of_this_copy = reinterpret_cast<std::uintptr_t>(&count) * 0x9e3779b97f4a7c15 >> 34;
  return static_cast<std::int64_t>((1U << 30) + (of_this_copy + count++) % (1U << 30));
}

}  // namespace

HeldFile::HeldFile(const RegularFile& file)
    : path_(file.path()),
      device_(file.identity().device),
      inode_(file.identity().inode),
      position_(unusual_position()) {
  // A copy of a host's descriptor would share its position, so the file is opened again if it can be.
  const Result<RegularFile> own =
      RegularFile::open("/proc/thread-self/fd/" + std::to_string(file.descriptor()));
  const int source = own.ok() ? own->descriptor() : file.descriptor();
  // Shells take numbers up to 255. One past 1,024 would only make the kernel's table larger.
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const auto most = static_cast<int>(std::min<rlim_t>(limit.rlim_cur, 1024));
  for (const int least : {most / 4 * 3, most / 2}) {
    if (descriptor_ < 0) descriptor_ = ::fcntl(source, F_DUPFD_CLOEXEC, least);
  }
  position_ = own.ok() ? ::lseek(descriptor_, position_, SEEK_SET) : ::lseek(descriptor_, 0, SEEK_CUR);
}

HeldFile::~HeldFile() {
  if (is_ours()) ::close(descriptor_);
}

bool HeldFile::is_ours() const {
  struct stat info = {};
  return ::fstat(descriptor_, &info) == 0 && info.st_dev == device_ && info.st_ino == inode_ &&
         ::lseek(descriptor_, 0, SEEK_CUR) == position_;
}

Result<RegularFile> HeldFile::open() const {
  if (!is_ours()) return Status(ErrorCode::io, path_ + ": the program has closed its descriptor");
  return RegularFile::duplicate(descriptor_, path_);
}

}  // namespace PERFHIST_NAMESPACE::objects
