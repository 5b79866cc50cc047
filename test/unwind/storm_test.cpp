// Samples, each at 10 kHz, threads that load and unload plugins, throw, fork and allocate. Each thread says
// which plugin it is in, and no sample may get the other's name. The argument is how many seconds it runs.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

extern "C" {
#include "fixture.h"
}

namespace {

ph_ring* ring;
std::atomic<bool> is_over;
thread_local const char* volatile doing = "other";

void on_tick(int /*number*/, siginfo_t* /*info*/, void* interrupted) {
  std::array<std::uint64_t, 128> stack;
  const ph_context context{.sz = sizeof context, .comm = doing};
  ph_sample sample{.sz = sizeof sample, .context = &context};
  ph_sample__unwind(&sample, interrupted, stack.data(), stack.size());
  ph_ring__push(ring, &sample);
}

void repeat(void (*work)()) {
  constexpr long kInterval = 100'000;
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGPROF;
  event._sigev_un._tid = gettid();
  const itimerspec interval{{0, kInterval}, {0, kInterval}};
  timer_t timer = nullptr;
  CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
        timer_settime(timer, 0, &interval, nullptr) == 0);
  while (!is_over) work();
  timer_delete(timer);
}

void use_plugin(const char* path, const char* name) {
  void* plugin = dlopen(path, RTLD_LAZY);
  const auto function = reinterpret_cast<long (*)(long (*)(long), long)>(dlsym(plugin, name));
  doing = name;
  function([](long value) { return value; }, 100000);
  doing = "other";
  dlclose(plugin);
}

void throw_and_allocate() {
  try {
    throw std::runtime_error(std::string(1000, 'x'));
  } catch (const std::runtime_error& error) {
    CHECK(std::vector<std::string>(100, error.what()).back().size() == 1000);
  }
}

void fork_and_unwind() {
  const pid_t child = fork();
  std::array<std::uint64_t, 64> stack;
  ph_sample sample{.sz = sizeof sample};
  if (child == 0) _exit(ph_sample__unwind(&sample, nullptr, stack.data(), stack.size()));
  int status = -1;
  waitpid(child, &status, 0);
  CHECK_EQ(status, 0);
}

}  // namespace

int main(int argc, char** argv) {
  const fixture f = empty_fixture(nullptr);
  const ph_ring_opts size{.sz = sizeof size, .bytes = 16 << 20};
  OK(ph_ring__new(&size, &ring));
  OK(ph_evlist__read_mappings(f.evlist, 0));
  struct sigaction action = {};
  action.sa_sigaction = on_tick;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGPROF, &action, nullptr);
  std::array threads = {std::thread(
                            repeat, +[] { use_plugin(ALPHA, "alpha"); }),
                        std::thread(
                            repeat, +[] { use_plugin(OMEGA, "omega"); }),
                        std::thread(repeat, throw_and_allocate), std::thread(repeat, fork_and_unwind)};
  for (const std::time_t end = std::time(nullptr) + (argc > 1 ? std::stoi(argv[1]) : 3);
       std::time(nullptr) < end; usleep(20000))
    OK(ph_ring__drain(ring, f.evsel));
  is_over = true;
  for (std::thread& thread : threads) thread.join();

  ph_hists* hists = hists_by(f.evsel, "comm,sym", PH_HISTS_CHILDREN);
  std::map<std::string, std::int64_t> own, named;
  for (std::uint32_t entry = 0; entry < nr_entries(hists); ++entry) {
    const std::string comm = key_at(hists, entry, 0).text, name = key_at(hists, entry, 1).text;
    own[comm] += value_at(hists, entry).count;
    if (name != "alpha" && name != "omega") continue;
    CHECK_TEXT(name.c_str(), comm.c_str());
    named[name] += value_at(hists, entry).children_count;
  }
  for (const char* name : {"alpha", "omega"}) {
    std::printf("%s: %ld of %ld named, among %ld\n", name, named[name], own[name], evsel_info(f.evsel).count);
    CHECK(own[name] > 20 && named[name] >= own[name] * 95 / 100);
  }
  ph_hists__delete(hists);
  ph_ring__delete(ring);
  ph_evlist__delete(f.evlist);
  return exit_status();
}
