#include "read/base/input.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "objects/base/regular_file.hpp"
#include "read/base/read_error.hpp"

namespace PERFHIST_NAMESPACE::read {
namespace {

[[noreturn]] void fail_with_errno() { fail(ErrorCode::io, objects::error_text(errno)); }

[[noreturn]] void fail_for_shrinking() { fail(ErrorCode::io, "it shrank while it was read"); }

}  // namespace

Input::Input(const std::string& path) {
  struct stat status{};
  std::string file = path;
  if (path != "-" && stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) {
    folder_ = path;
    file += "/data";
    if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
      fail(ErrorCode::io,
           "is a directory, and has no file `data` as a recording of `perf record --threads` has");
    }
  }
  if (path != "-")
    location_ = file.find('/') != file.npos ? file.substr(0, std::max<std::size_t>(file.rfind('/'), 1)) : ".";
  descriptor_ = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                            : open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY);
  if (descriptor_ < 0) fail_with_errno();
  if (isatty(descriptor_) != 0) {
    close(descriptor_);
    fail(ErrorCode::io, "is a terminal; pipe a profile in, or name a file");
  }
  // Standard input may be a file of which some has been read.
  is_stream_ =
      fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode) || lseek(descriptor_, 0, SEEK_CUR) != 0;
  if (is_stream_) return;
  size_ = static_cast<std::uint64_t>(status.st_size);
  modified_at_ =
      std::clamp<std::int64_t>(status.st_mtim.tv_sec, 0, INT64_MAX / 1'000'000'001) * 1'000'000'000 +
      status.st_mtim.tv_nsec;
  created_at_ = objects::creation_time_of(descriptor_);
}

Input::~Input() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::uint64_t Input::size() {
  keep_up_to(UINT64_MAX);
  return size_;
}

std::size_t Input::read(std::uint64_t offset, std::span<char> buffer) {
  if (source_) return source_(offset, buffer);
  keep_up_to(offset + buffer.size());
  if (offset >= size_) return 0;
  if (is_stream_) return kept_.copy(buffer.data(), buffer.size(), offset);
  if (descriptor_ < 0) return memory_.copy(buffer.data(), buffer.size(), offset);
  std::size_t done = 0;
  while (const std::size_t more = read_some(buffer.subspan(done), &offset)) {
    done += more;
    offset += more;
  }
  return done;
}

std::string Input::read(std::uint64_t offset, std::uint64_t size) {
  keep_up_to(offset + std::min(size, UINT64_MAX - offset));
  std::string bytes(std::min(size, size_ - std::min(offset, size_)), '\0');
  bytes.resize(read(offset, std::span(bytes)));
  return bytes;
}

void Input::will_need(std::uint64_t begin, std::uint64_t end) const {
  if (descriptor_ < 0 || is_stream_ || begin >= end) return;
  // The advice is not free for what is in memory, and then its last byte is too.
  char byte = 0;
  const iovec last{&byte, 1};
  // musl has no function for this call before 1.2.5.
  if (syscall(SYS_preadv2, descriptor_, &last, 1L, static_cast<long>(end - 1),
              static_cast<long>((end - 1) >> 32), RWF_NOWAIT) == 1)
    return;
  for (; begin < end; begin += kPieceSize)
    posix_fadvise(descriptor_, static_cast<off_t>(begin), kPieceSize, POSIX_FADV_WILLNEED);
}

std::string_view Input::whole() {
  if (descriptor_ < 0) return memory_;
  if (size() > kMostInMemory) fail(ErrorCode::limit, "it is larger than the limit of 1 GiB for its format");
  if (!is_stream_ && kept_.empty()) kept_ = read(0, size_);
  if (kept_.size() < size_) fail_for_shrinking();
  return kept_;
}

std::string_view Input::next_piece() {
  std::string_view piece = kept_;
  if (source_) {
    piece_.resize(kPieceSize);
    piece = {piece_.data(), source_(position_, piece_)};
    if (piece.empty()) check_end_();
  } else if (descriptor_ < 0) {
    piece = memory_.substr(position_, kPieceSize);
  } else if (position_ > 0 || kept_.empty()) {
    piece_.resize(kPieceSize);
    piece = {piece_.data(), has_ended_ ? 0 : read_some(piece_, is_stream_ ? nullptr : &position_)};
    if (piece.empty() && !is_stream_ && position_ < size_) fail_for_shrinking();
  }
  position_ += piece.size();
  return piece;
}

std::size_t Input::read_some(std::span<char> buffer, const std::uint64_t* offset) const {
  while (!buffer.empty()) {
    const ssize_t got = offset != nullptr
                            ? pread(descriptor_, buffer.data(), buffer.size(), static_cast<off_t>(*offset))
                            : ::read(descriptor_, buffer.data(), buffer.size());
    if (got >= 0) return static_cast<std::size_t>(got);
    if (errno != EINTR) fail_with_errno();
  }
  return 0;
}

void Input::keep_up_to(std::uint64_t end) {
  while (is_stream_ && !has_ended_ && size_ < end) {
    if (size_ > kMostInMemory) {
      fail(ErrorCode::limit, "this format is read from a stream only up to 1 GiB; save it to a file");
    }
    piece_.resize(kPieceSize);
    const std::size_t got = read_some(piece_, nullptr);
    has_ended_ = got == 0;
    size_ = kept_.append(piece_.data(), got).size();
  }
}

}  // namespace PERFHIST_NAMESPACE::read
