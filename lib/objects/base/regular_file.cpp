#include "objects/base/regular_file.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

namespace PERFHIST_NAMESPACE::objects {
namespace {

Status system_failure(const std::string& path) {
  const int error = errno;
  return {ErrorCode::io, path + ": " + std::generic_category().message(error)};
}

std::int64_t nanoseconds(const timespec& time) {
  constexpr std::int64_t second = 1'000'000'000;
  constexpr std::int64_t most_seconds = INT64_MAX / second - 1;
  return std::clamp<std::int64_t>(time.tv_sec, -most_seconds, most_seconds) * second + time.tv_nsec;
}

}  // namespace

Result<RegularFile> RegularFile::open(const std::string& path) {
  RegularFile file(path);
  struct stat info = {};
  if (::stat(path.c_str(), &info) != 0) return system_failure(path);
  if (S_ISREG(info.st_mode)) {
    // The path may have changed since `stat`, so open it without blocking and check again.
    file.descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file.descriptor_ < 0 || ::fstat(file.descriptor_, &info) != 0) return system_failure(path);
  }
  if (!S_ISREG(info.st_mode)) return Status(ErrorCode::io, path + ": not a regular file");
  file.identity_ = {info.st_dev, info.st_ino, static_cast<std::uint64_t>(info.st_size),
                    nanoseconds(info.st_mtim)};
  // FS_IOC_GETVERSION is declared with a long, but file systems store an int.
  if (std::array<std::uint32_t, 2> version{};
      ::ioctl(file.descriptor_, FS_IOC_GETVERSION, version.data()) == 0) {
    file.identity_.generation = version[0];
  }
  return file;
}

RegularFile::RegularFile(std::string path) : path_(std::move(path)) {}

RegularFile::RegularFile(RegularFile&& other) noexcept { *this = std::move(other); }

RegularFile& RegularFile::operator=(RegularFile&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(path_, other.path_);
  std::swap(identity_, other.identity_);
  return *this;
}

RegularFile::~RegularFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

Result<std::size_t> RegularFile::read(std::uint64_t offset, std::span<char> buffer) const {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const ssize_t count = ::pread(descriptor_, buffer.data() + filled, buffer.size() - filled,
                                  static_cast<off_t>(offset + filled));
    if (count == 0) break;
    if (count > 0) {
      filled += static_cast<std::size_t>(count);
    } else if (errno != EINTR) {
      return system_failure(path_);
    }
  }
  return filled;
}

Result<std::string> read_whole_file(const std::string& path) {
  const auto file = RegularFile::open(path);
  if (!file.ok()) return file.status();
  if (file->identity().size > std::uint64_t{1} << 30) return Status(ErrorCode::limit, path + ": over 1 GiB");
  std::string bytes(file->identity().size, '\0');
  const auto size = file->read(0, bytes);
  if (!size.ok()) return size.status();
  bytes.resize(*size);
  return bytes;
}

}  // namespace PERFHIST_NAMESPACE::objects
