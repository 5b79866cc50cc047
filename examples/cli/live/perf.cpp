#include "live/perf.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>

#include <algorithm>
#include <csignal>
#include <fstream>

namespace cli::live {

Perf::Perf(std::vector<std::string> words, const std::filesystem::path& errors) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) fail(errno, "socketpair");
  control_ = Descriptor(ends[0]);
  const Descriptor other_end(ends[1]);
  words.insert(words.end(), {"--control", "fd:0,1"});
  const std::vector<char*> argv = argv_of(words);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO})
    posix_spawn_file_actions_adddup2(&files, other_end.get(), stream);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, errors.c_str(), O_WRONLY | O_APPEND | O_CREAT,
                                   0600);
  posix_spawnattr_t group;
  posix_spawnattr_init(&group);
  posix_spawnattr_setflags(&group, POSIX_SPAWN_SETPGROUP);
  const int cause = posix_spawnp(&pid_, argv[0], &files, &group, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&group);
  if (cause != 0)
    fail(cause,
         "recording needs perf; install linux-perf on Debian, linux-tools-generic on Ubuntu, or elsewhere "
         "perf");
}

bool Perf::start() const {
  constexpr std::string_view kEnable = "enable\n";
  char answer[3] = {};
  return send(control_.get(), kEnable.data(), kEnable.size(), MSG_NOSIGNAL) > 0 &&
         recv(control_.get(), answer, sizeof answer, MSG_WAITALL) > 0 && std::string_view(answer, 3) == "ack";
}

bool Perf::has_ended(int timeout_ms) const {
  pollfd hangup{control_.get(), POLLRDHUP, 0};
  return poll(&hangup, 1, timeout_ms) > 0;
}

int Perf::finish() {
  int status = 0;
  if (pid_ != 0 && kill(pid_, SIGINT) == 0) waitpid(std::exchange(pid_, 0), &status, 0);
  return WIFSIGNALED(status) && WTERMSIG(status) == SIGINT ? 0 : status;
}

Errors::Errors(const std::filesystem::path& path) {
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

std::string Errors::refusal() const {
  const bool lacks_permission = std::ranges::any_of(first, [](const std::string& line) {
    return line.find("paranoid") != line.npos || line.find("ermission") != line.npos ||
           line.find("not permitted") != line.npos;
  });
  if (!lacks_permission)
    return fmt::format("perf cannot record{}{}", first.empty() ? "" : ": ", fmt::join(first, " "));
  return "perf cannot record without permission; set `sudo sysctl kernel.perf_event_paranoid=1`, or in a "
         "container add the capability PERFMON";
}

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "perfhist-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail(errno, name);
  path = std::filesystem::absolute(name);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

}  // namespace cli::live
