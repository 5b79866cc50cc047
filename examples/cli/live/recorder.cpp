#include "live/recorder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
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

std::string last_errors(const std::filesystem::path& path) {
  constexpr std::size_t kMostLines = 10;
  std::deque<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line.starts_with("[ perf record") || line == "Events enabled") continue;
    lines.push_back(line.substr(0, 200));
    if (lines.size() > kMostLines) lines.pop_front();
  }
  std::string text;
  for (const std::string& line : lines) text += (text.empty() ? ": " : " ") + line;
  return text;
}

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

Recorder::Recorder(std::string call_graph) : call_graph_(std::move(call_graph)) { catch_interrupts(); }

Recorder::Run Recorder::record(const std::string& command, const std::string& event, bool records_waits) {
  const std::filesystem::path path = folder_.path / "perf.data", errors = folder_.path / "errors";
  std::filesystem::remove(path);
  std::vector<std::string> words = {
      "perf",           "record", "--call-graph", call_graph_, "--no-buildid-cache",
      "--no-bpf-event", "-o",     path,           "-p",        std::to_string(launcher_.prepare(command))};
  if (!event.empty() || records_waits) words.insert(words.end(), {"-e", event.empty() ? "cpu-clock" : event});
  if (records_waits) words.insert(words.end(), {"--switch-events", "-e", "context-switches/period=1/"});
  Perf perf(std::move(words), errors);
  const bool has_started = perf.start();
  const Launcher::Ending ending = has_started ? launcher_.run() : Launcher::Ending();
  const int status = perf.finish();
  if (interrupted != 0) throw std::runtime_error("interrupted");
  if (has_started && status == 0 && ending.status == 0) return {path, ending.costs};
  const int worst = ending.status != 0 ? ending.status : status;
  throw std::runtime_error(fmt::format("recording '{}' {}{}", command,
                                       worst != 0 ? failure_of(worst) : "failed", last_errors(errors)));
}

}  // namespace cli::live
