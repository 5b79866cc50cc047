#pragma once
#include <filesystem>
#include <string>

#include "live/launcher.hpp"
#include "live/perf.hpp"

namespace cli::live {

/// Runs shell commands under `perf record`, one at a time, into a temporary folder. perf attaches to each, so
/// that its own start and end are in no run's costs.
class Recorder {
 public:
  struct Run {
    std::string path;  ///< Of the recording, which the next one replaces.
    perfhist::RunCosts costs;
  };

  struct Options {
    std::string event;       ///< As perf's -e; empty for its default.
    std::string call_graph;  ///< As its --call-graph.
    bool records_waits = false;
    bool records_wakeups = false;
  };

  Recorder();

  /// Throws if perf or the command fails, or the user interrupts.
  Run record(const std::string& command, const Options& options);

 private:
  TemporaryFolder folder_;
  Launcher launcher_{folder_.path};
};

}  // namespace cli::live
