#include "model/git_revision.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

namespace cli {
namespace {

/// A descriptor of what git printed, or -1 if it failed.
int output_of_git(std::vector<std::string> words) {
  words.insert(words.begin(), "git");
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  const int output = memfd_create("source", MFD_CLOEXEC);
  if (output < 0) return -1;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  int status = -1;
  if (posix_spawnp(&child, "git", &actions, nullptr, argv.data(), environ) == 0) waitpid(child, &status, 0);
  posix_spawn_file_actions_destroy(&actions);
  if (status == 0) return output;
  close(output);
  return -1;
}

}  // namespace

std::optional<GitRevision> GitRevision::find(const std::string& name) {
  const int output = name.starts_with('-') ? -1 : output_of_git({"rev-parse", "--verify", name + "^{tree}"});
  if (output < 0) return std::nullopt;
  close(output);
  return GitRevision(name);
}

int GitRevision::open(std::string_view path) const noexcept {
  try {
    for (std::string_view end = path; !end.empty();
         end.remove_prefix(std::min(end.find('/'), end.size() - 1) + 1)) {
      const int file =
          end.starts_with('/') ? -1 : output_of_git({"cat-file", "blob", name_ + ":" + std::string(end)});
      if (file >= 0) return file;
    }
    return -1;
  } catch (const std::bad_alloc&) {
    return -1;
  }
}

}  // namespace cli
