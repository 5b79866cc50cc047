#pragma once
#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "live/descriptor.hpp"

namespace cli::live {

/// A running `perf record`, which the terminal's signals do not reach.
class Perf {
 public:
  /// Its errors are appended to the file `errors`. Throws if there is no perf.
  Perf(std::vector<std::string> words, const std::filesystem::path& errors);
  Perf(const Perf&) = delete;
  Perf& operator=(const Perf&) = delete;
  ~Perf() { finish(); }

  /// 0 once it has finished.
  int pid() const { return pid_; }
  /// Waits until it samples. False if it has failed.
  bool start() const;
  /// Whether it has ended by itself within so many milliseconds, as it does after the process that it
  /// records.
  bool has_ended(int timeout_ms) const;
  /// Waits until its file is whole. Returns the status of waitpid, or 0 if all went well.
  int finish();

 private:
  Descriptor control_;
  int pid_ = 0;
};

/// What was written to standard error, but for perf's usual lines.
struct Errors {
  explicit Errors(const std::filesystem::path& path);

  /// Why perf cannot record, and what to set if it lacks the permission.
  std::string refusal() const;

  std::deque<std::string> first, last;
  std::string missing;  ///< The shell's complaint. Within a pipeline, that is the only sign.
};

struct TemporaryFolder {
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::filesystem::path path;
};

}  // namespace cli::live
