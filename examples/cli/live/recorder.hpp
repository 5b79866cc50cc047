#pragma once
#include <filesystem>
#include <string>
#include <vector>

namespace cli::live {

/// Runs shell commands under `perf record`, one at a time, into a temporary folder.
class Recorder {
 public:
  /// `event` is as perf's -e; empty for its default.
  Recorder(std::string event, bool records_waits);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  /// Returns the path of the recording, which the next call replaces. Throws if perf or the command fails, or
  /// the user interrupts.
  std::string record(const std::string& command);

 private:
  int run(std::vector<std::string> words) const;
  std::string last_errors() const;

  std::string event_;
  bool records_waits_;
  std::filesystem::path folder_;
};

}  // namespace cli::live
