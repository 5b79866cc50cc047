#include "model/default_input.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/console.hpp"

namespace cli {
namespace {

/// A pipe that the parent reads too was only inherited, and may stay idle for ever.
bool is_own_pipe(const struct stat& pipe) {
  struct stat parents = {};
  return stat(fmt::format("/proc/{}/fd/0", getppid()).c_str(), &parents) != 0 ||
         parents.st_ino != pipe.st_ino;
}

}  // namespace

void choose_default_input(InputSettings& input) {
  struct stat pipe = {};
  if (input.is_path_given || fstat(STDIN_FILENO, &pipe) != 0 || !S_ISFIFO(pipe.st_mode)) return;
  const bool has_file = access(input.path.c_str(), F_OK) == 0, is_own = is_own_pipe(pipe);
  pollfd watch{STDIN_FILENO, POLLIN, 0};
  const bool is_idle = poll(&watch, 1, has_file ? (is_own ? 20 : 0) : 2000) == 0;
  if (is_idle ? !is_own : (watch.revents & POLLIN) == 0) return;
  if (!has_file) input.path = "-";
  if (has_file && !input.quiet)
    warn_user("reading " + input.path + ", and not what is piped in; for that, add -i -");
}

}  // namespace cli
