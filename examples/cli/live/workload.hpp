#pragma once
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "live/descriptor.hpp"

namespace cli::live {

/// A launched command. The child waits for start() before its exec, so that sampling misses nothing.
class Workload {
 public:
  Workload(std::vector<std::string> command, bool keeps_off_terminal);
  /// Ends the command and all that it started: by SIGTERM, and after a second by SIGKILL.
  ~Workload();

  int pid() const { return pid_; }
  /// Throws if the command cannot be run.
  void start();
  /// Reaps the children that have exited. Call this regularly.
  void reap();
  /// How the command ended, if it has been reaped and did not succeed.
  const std::optional<std::string>& failure() const { return failure_; }

 private:
  void end_descendants();

  std::vector<std::string> command_;
  std::set<int> other_children_;  ///< Children that this process had before the launch, say from a shell.
  Descriptor channel_;
  int pid_ = 0;
  std::optional<std::string> failure_;
};

}  // namespace cli::live
