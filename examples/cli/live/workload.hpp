#pragma once
#include <chrono>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "live/descriptor.hpp"

namespace cli::live {

/// What becomes of a command's standard streams.
enum class Streams : std::uint8_t {
  inherited,
  off_terminal,      ///< Those on a terminal go to /dev/null, as we draw on it.
  output_to_errors,  ///< Its output goes to standard error, as a program reads ours.
};

/// A launched command. The child waits for start() before its exec, so that sampling misses nothing.
class Workload {
 public:
  Workload(std::vector<std::string> command, Streams streams);
  /// Ends the descendants, with a second's patience.
  ~Workload();

  int pid() const { return pid_; }
  /// Throws if the command cannot be run.
  void start();
  /// Reaps the children that have exited. Call this regularly.
  void reap() { reap(-1); }
  /// Waits up to so long for the command itself. It reaps the command's orphans, whose end the command may
  /// wait for, but not the child `spared`.
  bool has_ended(int timeout_ms, int spared = 0);
  /// What the command has started goes on after this object.
  void leave_descendants() { leaves_descendants_ = true; }
  /// Ends the command and all that it started: by SIGTERM, and after `patience` by SIGKILL.
  void end_descendants(std::chrono::seconds patience);
  /// How the command ended, if it has been reaped and did not succeed.
  const std::optional<std::string>& failure() const { return failure_; }

 private:
  void reap(int which);

  std::vector<std::string> command_;
  std::set<int> other_children_;  ///< Children that this process had before the launch, say from a shell.
  Descriptor channel_;
  int pid_ = 0;
  bool has_ended_ = false, leaves_descendants_ = false;
  std::optional<std::string> failure_;
};

}  // namespace cli::live
