#include "live/launcher.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <stdexcept>

#include "base/interrupts.hpp"

namespace cli::live {
namespace {

template <typename Value>
bool send_value(int channel, const Value& value) {
  return send(channel, &value, sizeof value, MSG_NOSIGNAL) == sizeof value;
}

template <typename Value>
bool receive_value(int channel, Value& value) {
  return recv(channel, &value, sizeof value, 0) == sizeof value;
}

std::uint64_t nanoseconds_of(const timeval& time) {
  return static_cast<std::uint64_t>(time.tv_sec * 1'000'000'000 + time.tv_usec * 1000);
}

/// Stops itself, so that it can be recorded from its exec on.
[[noreturn]] void become_shell(const std::filesystem::path& folder, const std::string& command) {
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, Launcher::kShellName);
  std::signal(SIGPIPE, SIG_DFL);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
  dup2(open((folder / "errors").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600),
       STDERR_FILENO);
  const std::string shell = folder / Launcher::kShellName;
  raise(SIGSTOP);
  execl(shell.c_str(), "sh", "-c", command.c_str(), nullptr);
  _exit(127);
}

/// The shell's orphans count too, if they end about when it does.
Launcher::Ending run_to_its_end(int shell) {
  using Clock = std::chrono::steady_clock;
  Launcher::Ending ending;
  const Clock::time_point start = Clock::now();
  const auto reap = [&](int which, int* status, int flags) {
    rusage usage{};
    const int pid = wait4(which, status, flags, &usage);
    if (pid <= 0) return pid;
    ending.costs = {static_cast<std::uint64_t>(std::chrono::nanoseconds(Clock::now() - start).count()),
                    ending.costs.cpu_time + nanoseconds_of(usage.ru_utime) + nanoseconds_of(usage.ru_stime),
                    std::max(ending.costs.peak_bytes, static_cast<std::uint64_t>(usage.ru_maxrss) * 1024)};
    return pid;
  };
  while (waitpid(-1, nullptr, WNOHANG) > 0) {  // What an earlier run has left is no cost of this one.
  }
  kill(shell, SIGCONT);
  // The shell may wait for the end of an orphan, which only we can reap.
  for (int pid = 0; pid != shell && pid >= 0;) pid = reap(-1, &ending.status, 0);
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(1);
  for (int pid = 0; (pid = reap(-shell, nullptr, WNOHANG)) >= 0;) {
    if (pid == 0) usleep(200);
    if (Clock::now() > deadline) ending.has_left_processes |= kill(-shell, SIGKILL) == 0;
  }
  return ending;
}

[[noreturn]] void serve(int channel, const std::filesystem::path& folder) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  setpgid(0, 0);  // The terminal's signals are for the parent, which then ends the command.
  for (ssize_t size = 0; (size = recv(channel, nullptr, 0, MSG_PEEK | MSG_TRUNC)) > 0;) {
    std::string command(static_cast<std::size_t>(size), '\0');
    recv(channel, command.data(), command.size(), 0);
    const int shell = fork();
    if (shell == 0) become_shell(folder, command);
    if (char go = 0; shell < 0 || waitpid(shell, nullptr, WUNTRACED) != shell ||
                     !send_value(channel, shell) || !receive_value(channel, go))
      break;
    send_value(channel, run_to_its_end(shell));
  }
  _exit(0);
}

}  // namespace

Launcher::Launcher(const std::filesystem::path& folder) {
  std::filesystem::create_symlink("/bin/sh", folder / kShellName);
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) fail(errno, "socketpair");
  channel_ = Descriptor(ends[0]);
  const Descriptor other_end(ends[1]);
  pid_ = fork();
  if (pid_ < 0) fail(errno, "fork");
  if (pid_ != 0) return;
  close(channel_.get());
  serve(other_end.get(), folder);
}

Launcher::~Launcher() {
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

int Launcher::prepare(const std::string& command) {
  if (send(channel_.get(), command.data(), command.size(), MSG_NOSIGNAL) < 0 ||
      !receive_value(channel_.get(), shell_))
    throw std::runtime_error("cannot start a shell for '" + command + "'");
  return shell_;
}

Launcher::Ending Launcher::run() {
  send_value(channel_.get(), char{});
  int nr_signals = 0;
  for (pollfd answer{channel_.get(), POLLIN, 0}; poll(&answer, 1, 100) <= 0;) {
    if (interrupted != 0) kill(-shell_, ++nr_signals < 10 ? SIGTERM : SIGKILL);
  }
  Ending ending;
  if (interrupted != 0 || !receive_value(channel_.get(), ending)) throw std::runtime_error("interrupted");
  return ending;
}

}  // namespace cli::live
