#include "read/input.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "read/read_error.hpp"

namespace perfhist::read {

Input::Input(const std::string& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) fail(ErrorCode::io, std::generic_category().message(errno));
  struct stat status{};
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    close(descriptor_);
    fail(ErrorCode::io, S_ISDIR(status.st_mode) ? "is a directory" : "not a regular file");
  }
  size_ = static_cast<std::uint64_t>(status.st_size);
  modified_at_ = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

Input::~Input() { close(descriptor_); }

std::size_t Input::read(std::uint64_t offset, std::span<char> buffer) {
  std::size_t done = 0;
  while (done < buffer.size() && offset < size_) {
    const ssize_t got =
        pread(descriptor_, &buffer[done], buffer.size() - done, static_cast<off_t>(offset + done));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) fail(ErrorCode::io, std::generic_category().message(errno));
    done += static_cast<std::size_t>(std::max<ssize_t>(got, 0));
  }
  return done;
}

std::string Input::read(std::uint64_t offset, std::uint64_t size) {
  std::string bytes(std::min(size, size_ - std::min(offset, size_)), '\0');
  bytes.resize(read(offset, std::span(bytes)));
  return bytes;
}

}  // namespace perfhist::read
