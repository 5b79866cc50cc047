#pragma once
#include <filesystem>
#include <perfhist/runs.hpp>
#include <string>

#include "live/descriptor.hpp"

namespace cli::live {

/// Runs shell commands, one at a time, and measures them. A child's peak memory starts from its parent's, so
/// they are forked by a process that was split off while this one was small. Make it before any thread
/// starts.
class Launcher {
 public:
  /// The shell's command name, which tells it from a shell that is the program.
  static constexpr const char* kShellName = "perfhist-sh";

  struct Ending {
    int status = 0;                   ///< Of waitpid.
    bool has_left_processes = false;  ///< They have been killed.
    perfhist::RunCosts costs;
  };

  /// A command's input and output are /dev/null, it has no terminal, and its errors go to the file `errors`
  /// in `folder`.
  explicit Launcher(const std::filesystem::path& folder);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  ~Launcher();

  /// Returns the pid, and the process group, of a shell that waits for `run`.
  int prepare(const std::string& command);
  /// Ends the command and throws if the user interrupts.
  Ending run();

 private:
  Descriptor channel_;
  int pid_ = 0, shell_ = 0;
};

}  // namespace cli::live
