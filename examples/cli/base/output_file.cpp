#include "base/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/errors.hpp"

namespace cli {
namespace {

std::atomic<const char*> draft_to_remove = nullptr;

void remove_draft_and_end(int signal) {
  if (const char* draft = draft_to_remove) unlink(draft);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

mode_t mode_of_new_file() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

}  // namespace

OutputFile::OutputFile(const std::string& path) : path_(path) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (path == "-" || (exists && !S_ISREG(old.st_mode))) {
    descriptor_ = path == "-" ? dup(STDOUT_FILENO) : open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail();
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) fail();
  replaces_one_ = exists;
  target_ = exists ? std::filesystem::canonical(path).string() : path;  // Write through a symlink.
  draft_ = target_ + ".XXXXXX";
  descriptor_ = mkostemp(draft_.data(), O_CLOEXEC);
  if (descriptor_ < 0) fail();
  fchmod(descriptor_, exists ? old.st_mode & 0777 : mode_of_new_file());
  draft_to_remove = draft_.c_str();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, remove_draft_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // Exceeding the file size limit then fails the write, not the process.
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (draft_to_remove.exchange(nullptr) != nullptr) unlink(draft_.c_str());
}

bool OutputFile::is_terminal() const { return isatty(descriptor_) != 0; }

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EPIPE) throw OutputClosed();
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void OutputFile::commit() {
  if (draft_.empty()) return;
  if (fsync(descriptor_) != 0 || close(std::exchange(descriptor_, -1)) != 0 ||
      rename(draft_.c_str(), target_.c_str()) != 0)
    fail();
  draft_to_remove = nullptr;
}

void OutputFile::fail() const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(),
                          "cannot write " + (path_ == "-" ? "the output" : path_));
}

}  // namespace cli
