#pragma once
#include <set>
#include <string>
#include <vector>

#include "descriptor.hpp"

namespace cli::live {

/// A launched command. It waits before its exec until start(), so that sampling misses nothing.
class Workload {
 public:
  Workload(std::vector<std::string> command, bool keeps_off_terminal);
  /// Ends the command and all that it started: by SIGTERM, and after a second by SIGKILL.
  ~Workload();

  int pid() const { return pid_; }
  /// Throws if the command cannot be run.
  void start();
  /// Clears away the processes that have exited. Call it now and then.
  void reap();

 private:
  void end_descendants();

  std::vector<std::string> command_;
  std::set<int> other_children_;  ///< Left by whatever ran in this process before, such as a shell.
  Descriptor channel_;
  int pid_ = 0;
};

}  // namespace cli::live
