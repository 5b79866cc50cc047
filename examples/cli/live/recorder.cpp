#include "live/recorder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>

#include <deque>
#include <fstream>
#include <thread>

#include "base/interrupts.hpp"
#include "live/descriptor.hpp"

namespace cli::live {

Recorder::Recorder(std::string event, bool records_waits)
    : event_(std::move(event)), records_waits_(records_waits) {
  std::string name = std::filesystem::temp_directory_path() / "perfhist-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail(errno, name);
  folder_ = name;
  catch_interrupts();
}

Recorder::~Recorder() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

// Returns the status of waitpid. The program reads nothing, and its output would spoil the verdict's.
int Recorder::run(std::vector<std::string> words) const {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, (folder_ / "errors").c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);  // A group of its own can be ended as one.
  const auto ours = std::signal(SIGPIPE, SIG_DFL);               // A child would inherit that it is ignored.
  int pid = 0, status = 0;
  const int cause = posix_spawnp(&pid, argv[0], &files, &attributes, argv.data(), environ);
  std::signal(SIGPIPE, ours);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (cause != 0) fail(cause, "--run needs perf, which cannot be started");
  while (waitpid(pid, &status, WNOHANG) == 0) {
    if (interrupted != 0) kill(-pid, SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  if (interrupted != 0) throw std::runtime_error("interrupted");
  return status;
}

std::string Recorder::last_errors() const {
  constexpr std::size_t kMostLines = 10;
  std::deque<std::string> lines;
  std::ifstream file(folder_ / "errors");
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line.starts_with("[ perf record")) continue;
    lines.push_back(line.substr(0, 200));
    if (lines.size() > kMostLines) lines.pop_front();
  }
  std::string text;
  for (const std::string& line : lines) text += (text.empty() ? ": " : " ") + line;
  return text;
}

std::string Recorder::record(const std::string& command) {
  std::string path = folder_ / "perf.data";
  std::filesystem::remove(path);
  std::vector<std::string> words = {"perf",           "record", "-g", "--no-buildid-cache",
                                    "--no-bpf-event", "-o",     path};
  if (!event_.empty() || records_waits_)
    words.insert(words.end(), {"-e", event_.empty() ? "cpu-clock" : event_});
  if (records_waits_) words.insert(words.end(), {"--switch-events", "-e", "context-switches/period=1/"});
  words.insert(words.end(), {"--", "sh", "-c", command});
  const int status = run(std::move(words));
  if (status == 0) return path;
  throw std::runtime_error(fmt::format("recording '{}' {}{}", command, failure_of(status), last_errors()));
}

}  // namespace cli::live
