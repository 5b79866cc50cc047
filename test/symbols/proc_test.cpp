#include "perfhist/proc.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "fixture.hpp"

using namespace perfhist;

TEST_CASE("a mapping from /proc has its file's inode, and all of its name", "[proc]") {
  const std::string path = FIXTURES "/ends in a blank ";
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  struct stat info = {};
  REQUIRE(fstat(file, &info) == 0);
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* code = mmap(nullptr, page, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, static_cast<off_t>(2 * page));
  void* data = mmap(nullptr, page, PROT_READ, MAP_PRIVATE, file, 0);

  int nr_found = 0;
  const Status status = proc::for_each_mapping(getpid(), [&](const Mapping& mapping) {
    if (!mapping.path.ends_with("/ends in a blank ")) return;
    ++nr_found;
    CHECK(mapping.start == reinterpret_cast<std::uintptr_t>(code));
    CHECK(mapping.end == mapping.start + page);
    CHECK(mapping.file_offset == 2 * page);
    CHECK(mapping.pid == getpid());
    CHECK(mapping.inode == info.st_ino);
    CHECK(mapping.device != 0);  // On some file systems it is not the one that `stat` gives.
  });
  CHECK(status.ok());
  CHECK(nr_found == 1);
  munmap(code, page);
  munmap(data, page);
  close(file);
  unlink(path.c_str());
}

TEST_CASE("/proc tells a process's threads, their names and its children", "[proc]") {
  bool is_listed = false;
  std::string comm;
  std::thread([&] {
    pthread_setname_np(pthread_self(), "a) name");
    is_listed = std::ranges::count(proc::threads_of(0), gettid()) == 1;
    comm = proc::comm_of(0, gettid());
  }).join();
  CHECK(is_listed);
  CHECK(comm == "a) name");

  const pid_t child = fork();
  if (child == 0) _exit(pause());
  REQUIRE(child > 0);
  CHECK(proc::children_of(0) == std::vector{child});
  CHECK(std::ranges::count(proc::processes(), child) == 1);
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  CHECK(proc::threads_of(child).empty());
  CHECK(proc::comm_of(child, child).empty());
  CHECK(proc::for_each_mapping(child, [](const Mapping&) {}).code() == ErrorCode::io);
}
