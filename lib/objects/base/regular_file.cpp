#include "objects/base/regular_file.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifndef STATX_BTIME  // musl has neither the struct nor the function before 1.2.5.
#include <linux/stat.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <memory>
#include <new>
#include <system_error>
#include <utility>

namespace PERFHIST_NAMESPACE::objects {

std::string error_text(int error) {
#if __GLIBC__ * 100 + __GLIBC_MINOR__ >= 232
  if (const char* text = strerrordesc_np(error)) return text;
  return "Unknown error " + std::to_string(error);
#else
  return std::generic_category().message(error);
#endif
}

void for_each_line_of(const std::string& path, const std::function<bool(std::string_view)>& visit) {
  const Result<RegularFile> file = RegularFile::open(path);
  std::string text, piece(8192, '\0');
  for (std::uint64_t offset = 0; file.ok();) {
    const Result<std::size_t> size = file->read(offset, piece);
    if (!size.ok() || *size == 0) return;
    offset += *size;
    text.append(piece, 0, *size);
    std::size_t start = 0;
    for (std::size_t end = 0; (end = text.find('\n', start)) != text.npos; start = end + 1) {
      if (!visit(std::string_view(text).substr(start, end - start))) return;
    }
    text.erase(0, start);
  }
}

Status system_failure(const std::string& path) {
  const int error = errno;
  if (error == ENOMEM) throw std::bad_alloc();
  const std::string message = path + ": " + error_text(error);
  if (error == EMFILE || error == ENFILE) return {ErrorCode::limit, message + "; raise `ulimit -n`"};
  return {ErrorCode::io, message};
}

namespace {

std::int64_t nanoseconds(const timespec& time) {
  constexpr std::int64_t second = 1'000'000'000;
  constexpr std::int64_t most_seconds = INT64_MAX / second - 1;
  return std::clamp<std::int64_t>(time.tv_sec, -most_seconds, most_seconds) * second + time.tv_nsec;
}

std::optional<detail::EpochTime> creation_time(int folder, const char* path, int flags) {
  struct statx info = {};
  if (syscall(SYS_statx, folder, path, flags, STATX_BTIME, &info) != 0 || (info.stx_mask & STATX_BTIME) == 0)
    return std::nullopt;
  return nanoseconds({info.stx_btime.tv_sec, info.stx_btime.tv_nsec});
}

}  // namespace

std::optional<detail::EpochTime> creation_time_of(const std::string& path) {
  return creation_time(AT_FDCWD, path.c_str(), 0);
}

std::optional<detail::EpochTime> creation_time_of(int descriptor) {
  return creation_time(descriptor, "", AT_EMPTY_PATH);
}

Result<RegularFile> RegularFile::open(const std::string& path, const std::string& name) {
  RegularFile file(name);
  struct stat info = {};
  if (::stat(path.c_str(), &info) != 0) return system_failure(name);
  if (!S_ISREG(info.st_mode)) return Status(ErrorCode::io, name + ": not a regular file");
  // The path may have changed since `stat`, so open it without blocking and check again.
  file.descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  PERFHIST_TRY(file.identify());
  return file;
}

Result<RegularFile> RegularFile::duplicate(int descriptor, const std::string& path) {
  RegularFile file(path);
  file.descriptor_ = ::fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  PERFHIST_TRY(file.identify());
  return file;
}

// The host's own descriptor may lack close-on-exec, so it is not the one that is kept.
Result<RegularFile> RegularFile::adopt(int descriptor, const std::string& path) {
  if (descriptor < 0) return Status(ErrorCode::io, path + ": no such file");
  const std::unique_ptr<const int, void (*)(const int*)> closer(&descriptor,
                                                                [](const int* own) { ::close(*own); });
  return duplicate(descriptor, path);
}

Status RegularFile::identify() {
  struct stat info = {};
  if (descriptor_ < 0 || ::fstat(descriptor_, &info) != 0) return system_failure(path_);
  if (!S_ISREG(info.st_mode)) return {ErrorCode::io, path_ + ": not a regular file"};
  identity_ = {.device = info.st_dev,
               .inode = info.st_ino,
               .size = static_cast<std::uint64_t>(info.st_size),
               .nr_links = info.st_nlink,
               .modified_at = nanoseconds(info.st_mtim),
               .changed_at = nanoseconds(info.st_ctim),
               .created_at = creation_time_of(descriptor_)};
  // FS_IOC_GETVERSION is declared with a long, but file systems store an int.
  if (std::array<std::uint32_t, 2> version{}; ::ioctl(descriptor_, FS_IOC_GETVERSION, version.data()) == 0)
    identity_.generation = version[0];
  return {};
}

bool RegularFile::has_changed() const {
  struct stat info = {};
  return ::fstat(descriptor_, &info) != 0 || static_cast<std::uint64_t>(info.st_size) != identity_.size ||
         nanoseconds(info.st_mtim) != identity_.modified_at;
}

std::uint64_t RegularFile::current_size() const {
  struct stat info = {};
  return ::fstat(descriptor_, &info) == 0 ? static_cast<std::uint64_t>(info.st_size) : 0;
}

void RegularFile::close() {
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
}

RegularFile::RegularFile(std::string path) : path_(std::move(path)) {}

RegularFile::RegularFile(RegularFile&& other) noexcept { *this = std::move(other); }

RegularFile& RegularFile::operator=(RegularFile&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(path_, other.path_);
  std::swap(identity_, other.identity_);
  return *this;
}

RegularFile::~RegularFile() { close(); }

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
