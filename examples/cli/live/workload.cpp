#include "live/workload.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <perfhist/proc.hpp>
#include <thread>

namespace cli::live {
namespace {

/// Waits for a byte on `channel`, and answers with the errno if the exec fails.
[[noreturn]] void exec_when_told(int channel, char* const* argv) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "perf-exec");  // As perf names its own, so a recording tells that it has the whole run.
  std::signal(SIGPIPE, SIG_DFL);
  if (char go = 0; read(channel, &go, 1) == 1) {
    execvp(argv[0], argv);
    const int cause = errno;
    send(channel, &cause, sizeof cause, MSG_NOSIGNAL);
  }
  _exit(127);
}

}  // namespace

Workload::Workload(std::vector<std::string> command, Streams streams) : command_(std::move(command)) {
  for (const int child : perfhist::proc::children_of(getpid())) other_children_.insert(child);
  const std::vector<char*> argv = argv_of(command_);

  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) fail(errno, "socketpair");
  channel_ = Descriptor(ends[0]);
  const Descriptor child_end(ends[1]);
  // Orphaned descendants become our children, so that we can end them. A separate process group would also
  // gather them, but could not read the terminal.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_ = fork();
  if (pid_ < 0) fail(errno, "fork");
  if (pid_ == 0) {
    close(channel_.get());
    for (int stream = 0; streams == Streams::off_terminal && stream <= STDERR_FILENO; ++stream) {
      if (isatty(stream) != 0) dup2(open("/dev/null", O_RDWR | O_CLOEXEC), stream);
    }
    if (streams == Streams::output_to_errors) dup2(STDERR_FILENO, STDOUT_FILENO);
    exec_when_told(child_end.get(), argv.data());
  }
}

Workload::~Workload() {
  channel_ = Descriptor();
  try {
    if (!leaves_descendants_) end_descendants(std::chrono::seconds(1));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // Out of memory. The kernel still kills the command when this process ends.
  }
}

void Workload::start() {
  int cause = 0;
  if (send(channel_.get(), "", 1, MSG_NOSIGNAL) != 1 || read(channel_.get(), &cause, sizeof cause) < 0) {
    cause = errno;
  }
  if (cause != 0) fail(cause, "cannot run '" + command_.front() + "'");
}

bool Workload::has_ended(int timeout_ms, int spared) {
  for (int waited = 0; !has_ended_; ++waited) {
    for (siginfo_t ended{}; waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid != 0 &&
                            ended.si_pid != spared;
         ended = {})
      reap(ended.si_pid);
    reap(pid_);
    if (waited >= timeout_ms) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return has_ended_;
}

void Workload::reap(int which) {
  for (int child = 0, status = 0; (child = waitpid(which, &status, WNOHANG)) > 0;) {
    other_children_.erase(child);
    has_ended_ |= child == pid_;
    if (child == pid_ && status != 0) failure_ = "'" + command_.front() + "' " + failure_of(status);
  }
}

void Workload::end_descendants(std::chrono::seconds patience) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  std::set<int> asked;
  // The wait is limited, because a process that changed its user cannot be signalled.
  for (auto waited = 0ns; waited < patience + 4s; waited = std::chrono::steady_clock::now() - start) {
    reap();
    std::vector<int> children = perfhist::proc::children_of(getpid());
    std::erase_if(children, [&](int child) { return other_children_.contains(child); });
    if (children.empty()) return;
    for (const int child : children) {
      if (waited >= patience) {
        kill(child, SIGKILL);
      } else if (asked.insert(child).second) {
        kill(child, SIGTERM);
      }
    }
    std::this_thread::sleep_for(10ms);
  }
}

}  // namespace cli::live
