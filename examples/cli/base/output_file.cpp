#include "base/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <perfhist/read.hpp>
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

/// `-` is the descriptor `stream`.
bool is_regular(const std::string& path, int stream, struct stat& status) {
  return (path == "-" ? fstat(stream, &status) : stat(path.c_str(), &status)) == 0 && S_ISREG(status.st_mode);
}

/// Any text with a number at the end of a line starts as folded stacks do, so those are read whole.
bool has_format(const std::string& path, std::string_view format) {
  if (format == "html") {
    constexpr std::string_view kStart = "<!DOCTYPE html>";
    std::string start(kStart.size(), '\0');
    std::ifstream(path).read(start.data(), kStart.size());
    return start == kStart;
  }
  const std::string_view wanted = format == "folded" ? "folded stacks" : format == "otlp" ? "OTLP" : format;
  bool is_alike = false;
  perfhist::Evlist scratch({.drop = perfhist::dimension::callchain});
  const auto describe = [&](const perfhist::Fact& fact) {
    is_alike |= fact.name == "format" && fact.text == wanted;
    return is_alike && format == "folded";
  };
  const bool is_whole = perfhist::read_profile(scratch, path, {.describe = describe}).ok();
  return is_alike && (is_whole || format != "folded");
}

void refuse_to_destroy(const std::string& path, std::string_view format,
                       std::span<const std::string> inputs) {
  struct stat old{}, input{};
  if (!is_regular(path, STDOUT_FILENO, old) || old.st_size == 0) return;
  const std::string name = path == "-" ? "the output" : path;
  for (const std::string& each : inputs) {
    if (is_regular(each, STDIN_FILENO, input) && input.st_dev == old.st_dev && input.st_ino == old.st_ino)
      throw UsageError(name + " is also an input; write to another file");
  }
  if (path != "-" && !has_format(path, format))
    throw UsageError(name + " exists, and is not " + std::string(format) +
                     "; remove it, or write to another file");
}

}  // namespace

OutputFile::OutputFile(const std::string& path, std::string_view format, std::span<const std::string> inputs)
    : path_(path) {
  refuse_to_destroy(path, format, inputs);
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
