#pragma once
#include <filesystem>
#include <string>

#include "live/launcher.hpp"

namespace cli::live {

/// Runs shell commands under `perf record`, one at a time, into a temporary folder. perf attaches to each, so
/// that its own start and end are in no run's costs.
class Recorder {
 public:
  struct Run {
    std::string path;  ///< Of the recording, which the next one replaces.
    perfhist::RunCosts costs;
  };

  /// `call_graph` is as perf's --call-graph.
  explicit Recorder(std::string call_graph);

  /// `event` is as perf's -e; empty for its default. Throws if perf or the command fails, or the user
  /// interrupts.
  Run record(const std::string& command, const std::string& event, bool records_waits);

 private:
  struct TemporaryFolder {
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    std::filesystem::path path;
  };

  std::string call_graph_;
  TemporaryFolder folder_;
  Launcher launcher_{folder_.path};
};

}  // namespace cli::live
