#include "live/recorder.hpp"

#include <fmt/format.h>

#include <vector>

#include "base/interrupts.hpp"

namespace cli::live {

Recorder::Recorder() { catch_interrupts(); }

Recorder::Run Recorder::record(const std::string& command, const Options& options) {
  const auto& [event, call_graph, records_waits, records_wakeups] = options;
  const std::filesystem::path path = folder_.path / "perf.data", errors = folder_.path / "errors";
  std::filesystem::remove(path);
  std::vector<std::string> words = {
      "perf",           "record", "--call-graph", call_graph, "--no-buildid-cache",
      "--no-bpf-event", "-o",     path,           "-p",       std::to_string(launcher_.prepare(command))};
  if (!event.empty() || records_waits) words.insert(words.end(), {"-e", event.empty() ? "cpu-clock" : event});
  if (records_waits) words.insert(words.end(), {"--switch-events", "-e", "context-switches/period=1/"});
  if (records_wakeups) words.insert(words.end(), {"-e", "sched:sched_waking"});
  Perf perf(std::move(words), errors);
  const bool has_started = perf.start();
  const Launcher::Ending ending = has_started ? launcher_.run() : Launcher::Ending();
  const int status = perf.finish();
  if (interrupted != 0) throw std::runtime_error("interrupted");
  const Errors told(errors);
  const auto failure = [&](const std::string& what, const auto& lines) {
    return std::runtime_error(fmt::format("{}{}{}", what, lines.empty() ? "" : ": ", fmt::join(lines, " ")));
  };
  const std::string recording = "recording '" + command + "' ";
  if (!has_started) throw std::runtime_error(told.refusal());
  if (ending.status != 0 || status != 0)
    throw failure(recording + failure_of(ending.status != 0 ? ending.status : status), told.last);
  if (!told.missing.empty()) throw std::runtime_error(recording + "failed: " + told.missing);
  if (ending.has_left_processes) {
    throw std::runtime_error(
        recording + "failed: it left processes running, whose work would not count; end it with `wait`");
  }
  return {path, ending.costs};
}

}  // namespace cli::live
