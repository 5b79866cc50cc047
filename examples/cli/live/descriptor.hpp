#pragma once
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

namespace cli::live {

/// Words for a status of waitpid that is not 0.
inline std::string failure_of(int status) {
  return WIFEXITED(status) ? "failed with exit code " + std::to_string(WEXITSTATUS(status))
                           : "failed with signal " + std::to_string(WTERMSIG(status));
}

/// The `argv` of an exec. It points into `words`.
inline std::vector<char*> argv_of(std::vector<std::string>& words) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  return argv;
}

/// Owns a file descriptor, or holds -1.
class Descriptor {
 public:
  explicit Descriptor(long fd = -1) : fd_(static_cast<int>(fd)) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) close(fd_);
  }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

[[noreturn]] inline void fail(int cause, const std::string& what) {
  throw std::system_error(cause, std::generic_category(), what);
}

}  // namespace cli::live
