#include "live/recorder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>

#include <deque>
#include <fstream>
#include <vector>

#include "base/interrupts.hpp"

namespace cli::live {
namespace {

/// A running `perf record`.
class Perf {
 public:
  Perf(std::vector<std::string> words, const std::filesystem::path& errors) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) fail(errno, "socketpair");
    control_ = Descriptor(ends[0]);
    const Descriptor other_end(ends[1]);
    words.insert(words.end(), {"--control", "fd:0,1"});
    std::vector<char*> argv;
    argv.reserve(words.size() + 1);
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO})
      posix_spawn_file_actions_adddup2(&files, other_end.get(), stream);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, errors.c_str(), O_WRONLY | O_APPEND, 0);
    const int cause = posix_spawnp(&pid_, argv[0], &files, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    if (cause != 0) fail(cause, "--run needs perf, which cannot be started");
  }
  Perf(const Perf&) = delete;
  Perf& operator=(const Perf&) = delete;
  ~Perf() { finish(); }

  /// Waits until it samples. False if it has failed.
  bool start() const {
    constexpr std::string_view kEnable = "enable\n";
    char answer[3] = {};
    return send(control_.get(), kEnable.data(), kEnable.size(), MSG_NOSIGNAL) > 0 &&
           recv(control_.get(), answer, sizeof answer, MSG_WAITALL) > 0 &&
           std::string_view(answer, 3) == "ack";
  }

  /// Waits until its file is whole. Returns the status of waitpid, or 0 if all went well.
  int finish() {
    int status = 0;
    if (pid_ != 0 && kill(pid_, SIGINT) == 0) waitpid(std::exchange(pid_, 0), &status, 0);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGINT ? 0 : status;
  }

 private:
  Descriptor control_;
  int pid_ = 0;
};

/// What was written to standard error, but for perf's usual lines.
struct Errors {
  explicit Errors(const std::filesystem::path& path) {
    constexpr std::size_t kMostLines = 10;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
      if (line.empty() || line.starts_with("[ perf record") || line == "Events enabled") continue;
      line.resize(std::min<std::size_t>(line.size(), 200));
      if (line.starts_with("sh: ") && line.ends_with("not found")) missing = line;
      if (first.size() < kMostLines) first.push_back(line);
      last.push_back(line);
      if (last.size() > kMostLines) last.pop_front();
    }
  }

  std::deque<std::string> first, last;
  std::string missing;  ///< The shell's complaint. Within a pipeline, that is the only sign.
};

}  // namespace

Recorder::TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "perfhist-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail(errno, name);
  path = std::filesystem::absolute(name);
}

Recorder::TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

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
  if (!has_started) throw failure("perf cannot record", told.first);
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
