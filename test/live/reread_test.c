/* Reading a process's mappings again adds only what has changed, and misses no change. */
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "processes.h"

enum { NR_RANGES = 600 };

static char* memory;
static size_t page;

static void make_code(size_t first_range, size_t end) {
  for (size_t range = first_range; range < end; ++range)
    OK(mprotect(memory + (2 * range + 1) * page, page, PROT_READ | PROT_EXEC));
}

/* How many of the ranges, and of the gaps between them, have a mapping. It empties the evlist. */
static int64_t nr_mapped(struct fixture f, int32_t pid, size_t is_range) {
  for (size_t range = 0; range < NR_RANGES; ++range)
    add_address(f, pid, (uint64_t)(memory + (2 * range + is_range) * page), 1);
  struct ph_hists* hists = hists_by(f.evsel, "dso", 0);
  int64_t count = 0;
  for (uint32_t entry = 0; entry < nr_entries(hists); ++entry)
    count += key_at(hists, entry, 0).text[1] == 'J' ? value_at(hists, entry).count : 0;
  ph_hists__delete(hists);
  OK(ph_evlist__reset(f.evlist));
  return count;
}

static const char* name_at(struct fixture f, int32_t pid, uint64_t address) {
  OK(ph_evlist__reset(f.evlist) || ph_evlist__read_mappings(f.evlist, pid));
  add_address(f, pid, address, 1);
  return symbols(f);
}

int main(void) {
  enter_temporary_folder();
  fetch_builds("sha1");
  const struct app app = start("exec ./alpha");
  stop(app);
  shell("cp alpha library && sleep 0.05");
  page = (size_t)sysconf(_SC_PAGESIZE);
  memory = mmap(NULL, (2 * NR_RANGES + 1) * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const char* library =
      mmap(NULL, app.offset + 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, open("library", O_RDONLY), 0);
  make_code(100, 500);
  const pid_t child = fork();
  if (child == 0) {
    raise(SIGSTOP);
    make_code(0, 100);
    raise(SIGSTOP);
    _exit(0);
  }
  waitpid(child, NULL, WUNTRACED);

  const struct fixture f = empty_fixture(NULL);
  for (int round = 0; round < 2; ++round) {
    OK(ph_evlist__read_mappings(f.evlist, child));
    CHECK_EQ(nr_mapped(f, child, 1), 400);
    CHECK_EQ(nr_mapped(f, child, 0), 0);
  }
  kill(child, SIGCONT);
  waitpid(child, NULL, WUNTRACED);
  OK(ph_evlist__read_mappings(f.evlist, child));
  CHECK_EQ(nr_mapped(f, child, 1), 500);

  SIZED(ph_mapping, over, .start = (uint64_t)memory, .end = (uint64_t)(memory + 300 * page), .path = "[mine]",
        .pid = child);
  OK(ph_evlist__add_mapping(f.evlist, &over));
  CHECK_EQ(nr_mapped(f, child, 1), 350);
  OK(ph_evlist__read_mappings(f.evlist, child));
  CHECK_EQ(nr_mapped(f, child, 1), 500);
  CHECK_EQ(nr_mapped(f, child, 0), 0);

  /* /proc lists the same line for both builds. */
  CHECK_TEXT(name_at(f, child, (uint64_t)library + app.offset), "alpha=1");
  shell("cp gamma library");
  CHECK_TEXT(name_at(f, child, (uint64_t)library + app.offset), "gamma=1");
  kill(child, SIGKILL);
  waitpid(child, NULL, 0);
  ph_evlist__delete(f.evlist);
  return exit_status();
}
