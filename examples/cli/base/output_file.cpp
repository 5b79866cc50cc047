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

bool is_our_page(const std::string& path) {
  std::string head(std::size_t{16} << 10, '\0');
  std::ifstream(path).read(head.data(), static_cast<std::streamsize>(head.size()));
  return head.starts_with("<!DOCTYPE html>") && head.find(" - perfhist</title>") != head.npos;
}

/// Folded text has no mark, and notes or a table may end each line in a number too. But stacks have callers,
/// or at least one name that is a single word.
bool has_stacks(const std::string& path) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::string_view stack = std::string_view(line).substr(0, line.rfind(' '));
    const bool is_word =
        stack.find_first_of(" \t") == stack.npos && stack.find_first_not_of("0123456789.-") != stack.npos;
    if (is_word || stack.find(';') != stack.npos) return true;
  }
  return false;
}

/// Another profiler's pprof or OTLP is a recording, which nothing could make again.
bool is_our_output(const std::string& path, std::string_view format) {
  if (format == "html") return is_our_page(path);
  const bool is_text = format == "folded";
  const std::string_view wanted = is_text ? "folded stacks" : format == "otlp" ? "OTLP" : format;
  bool is_alike = false, is_ours = false;
  perfhist::Evlist scratch({.drop = perfhist::dimension::callchain});
  const auto describe = [&](const perfhist::Fact& fact) {
    is_alike |= fact.name == "format" && fact.text == wanted;
    is_ours |= fact.name == "comment" && fact.text == "Written by perfhist";
    return is_alike && !is_ours;
  };
  const bool is_whole =
      perfhist::read_profile(scratch, path, {.describe = describe, .header_only = !is_text}).ok();
  return is_alike && (is_text ? is_whole && has_stacks(path) : is_ours);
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
  if (path != "-" && !is_our_output(path, format))
    throw UsageError(name + " exists, and is not " + std::string(format) +
                     " that perfhist wrote; remove it, or write to another file");
}

}  // namespace

OutputFile::OutputFile(const std::string& path, std::string_view format, std::span<const std::string> inputs)
    : path_(path) {
  struct stat old{}, output{};
  const bool exists = stat(path.c_str(), &old) == 0;
  // As /dev/stdout is. To replace that file would lose what others write to it.
  const bool is_output = path == "-" || (exists && fstat(STDOUT_FILENO, &output) == 0 &&
                                         output.st_dev == old.st_dev && output.st_ino == old.st_ino);
  refuse_to_destroy(is_output ? "-" : path, format, inputs);
  if (is_output || (exists && !S_ISREG(old.st_mode))) {
    descriptor_ = is_output ? dup(STDOUT_FILENO) : open(path.c_str(), O_WRONLY | O_CLOEXEC);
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
