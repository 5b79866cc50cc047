#include "live/first_recording.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <memory>

#include "base/console.hpp"
#include "base/interrupts.hpp"
#include "live/perf.hpp"

namespace cli::live {
namespace {

using Words = std::vector<std::string>;

/// What a user may lock for the buffer of each CPU, in KiB.
std::uint64_t buffer_size() {
  constexpr std::uint64_t kAlwaysAllowed = 512, kMost = 32 << 10, kMostInAll = 512 << 10;
  rlimit locked{};
  getrlimit(RLIMIT_MEMLOCK, &locked);
  const std::uint64_t in_all =
      geteuid() == 0 ? kMostInAll : std::min<std::uint64_t>(locked.rlim_cur >> 10, kMostInAll);
  return std::bit_floor(
      std::clamp(in_all / static_cast<std::uint64_t>(sysconf(_SC_NPROCESSORS_ONLN)), kAlwaysAllowed, kMost));
}

/// Copies of stacks need no frame pointers, and compress well. A small buffer holds only a few, so it gets
/// fewer and shorter ones.
Words sampling(std::uint64_t buffer) {
  const bool has_room = buffer >= 4096;
  // With -F, the rate would hold for the wake-ups too.
  return {"-e",
          fmt::format("cpu-clock/freq={},name=cpu-clock/", has_room ? 997 : 251),
          "--call-graph",
          has_room ? "dwarf,32768" : "dwarf,16384",
          "-m",
          fmt::format("{}K", buffer),
          "-k",
          "mono",
          "--switch-events"};
}

/// From the best to what any user and any perf allow.
std::vector<Words> choices_of_options() {
  const Words waits = {"-e",
                       "context-switches/period=1,call-graph=dwarf,stack-size=8192,name=context-switches/"},
              wakeups = {"-e", "sched:sched_waking/call-graph=fp/"}, newer = {"-z", "--buildid-mmap"};
  const auto joined = [](Words words, std::initializer_list<Words> more) {
    for (const Words& each : more) words.insert(words.end(), each.begin(), each.end());
    return words;
  };
  const Words best = sampling(buffer_size()), least = sampling(512);
  return {joined(best, {waits, wakeups, newer}), joined(best, {waits, newer}), joined(best, {waits, wakeups}),
          joined(least, {waits, newer}), least};
}

/// These make node and Python name their functions. What the user has set stays.
void ask_runtimes_for_names() {
  const char* given = std::getenv("NODE_OPTIONS");
  setenv("NODE_OPTIONS",
         fmt::format("--perf-basic-prof-only-functions --interpreted-frames-native-stack {}",
                     given != nullptr ? given : "")
             .c_str(),
         1);
  // Where Python knows both, the second wins, and it needs no frame pointers.
  setenv("PYTHONPERFSUPPORT", "1", 0);
  setenv("PYTHON_PERF_JIT_SUPPORT", "1", 0);
}

/// The file gets its name only once perf records, so that a refusal replaces nothing.
std::unique_ptr<Perf> start_perf(int pid, const std::string& path, const std::filesystem::path& errors) {
  for (const Words& options : choices_of_options()) {
    std::filesystem::remove(errors);
    Words words = {"perf", "record", "--no-buildid-cache", "--no-bpf-event", "-o",
                   path,   "-p",     std::to_string(pid)};
    words.insert(words.end(), options.begin(), options.end());
    auto perf = std::make_unique<Perf>(std::move(words), errors);
    if (perf->start()) return perf;
    perf.reset();
    std::filesystem::remove(path);
    if (interrupted != 0) break;
  }
  throw std::runtime_error(Errors(errors).refusal());
}

/// A command that is stopped gets the time to clean up. Returns how it failed, unless it was stopped.
std::optional<std::string> finish(Workload& workload) {
  const bool was_interrupted = interrupted != 0;
  if (was_interrupted && tcgetpgrp(STDERR_FILENO) == getpgrp()) {
    // The terminal has told the command too.
    interrupted = 0;
    if (!workload.has_ended(500)) tell_user("waiting for the command to end; Ctrl-C again ends it");
    while (interrupted == 0 && !workload.has_ended(20)) {
    }
    if (interrupted != 0) return std::nullopt;
  }
  if (!workload.has_ended(0)) {
    workload.end_descendants(std::chrono::seconds(30));
    return std::nullopt;
  }
  workload.leave_descendants();
  return was_interrupted ? std::nullopt : workload.failure();
}

}  // namespace

std::optional<std::string> record_to(const std::string& path, const std::vector<std::string>& command,
                                     Streams streams, int pid, std::optional<std::uint32_t> seconds) {
  using Clock = std::chrono::steady_clock;
  std::optional<Workload> workload;
  if (!command.empty()) {
    ask_runtimes_for_names();
    pid = workload.emplace(command, streams).pid();
  } else if (kill(pid, 0) != 0) {
    fail(errno, fmt::format("the process {}", pid));
  }
  catch_interrupts();
  const TemporaryFolder folder;
  // By this ending the reader knows that perf was never paused.
  const std::string unfinished = fmt::format("{}.{}.perfhist-run", path, getpid());
  const std::unique_ptr<Perf> perf = start_perf(pid, unfinished, folder.path / "errors");
  std::ifstream held(unfinished);  // The command may delete it, as `git clean` does.
  try {
    if (workload) workload->start();
  } catch (const std::exception&) {
    perf->finish();
    std::filesystem::remove(unfinished);
    throw;
  }
  const Clock::time_point end =
      seconds ? Clock::now() + std::chrono::seconds(*seconds) : Clock::time_point::max();
  const auto goes_on = [&] { return interrupted == 0 && Clock::now() < end; };
  while (goes_on() && (workload ? !workload->has_ended(20, perf->pid()) : !perf->has_ended(20))) {
  }
  const int status = perf->finish();
  if (!std::filesystem::exists(unfinished)) {
    std::ofstream copy(unfinished);
    std::filesystem::permissions(unfinished,
                                 std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
    if (!(copy << held.rdbuf()).flush()) fail(errno, unfinished);
  }
  if (std::filesystem::exists(path)) std::filesystem::rename(path, path + ".old");
  std::filesystem::rename(unfinished, path);
  if (status != 0) {
    const Errors told(folder.path / "errors");
    throw std::runtime_error("perf " + failure_of(status) +
                             (told.last.empty() ? "" : ": " + told.last.back()));
  }
  return workload ? finish(*workload) : std::nullopt;
}

}  // namespace cli::live
