/* agent COMMAND: runs the shell command ten times, and samples all that it starts with perf_event_open. A
 * thread of app.c has its function in its name, which tells whether a sample's name is true. */
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "processes.h"

enum { MOST_CPUS = 32, DATA_BYTES = 1 << 19, RECORD_ATTR = 64, RECORD_FINISHED_ROUND = 68 };

static struct perf_event_mmap_page* buffers[MOST_CPUS];
static struct ph_reader* reader;
static struct fixture f;
static int64_t nr_samples, nr_wrong, nr_in_long_lived, nr_named_in_long_lived;

static void feed_header(uint32_t type, size_t size) {
  const struct perf_event_header header = {.type = type, .size = (uint16_t)(sizeof header + size)};
  OK(ph_reader__feed(reader, &header, sizeof header));
}

/* Opens one event on each CPU, which children inherit. Returns 0 if the kernel refuses. */
static int open_events(void) {
  struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                 .size = sizeof attr,
                                 .sample_period = 1000000,
                                 .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
                                 .inherit = 1,
                                 .exclude_kernel = 1,
                                 .mmap = 1,
                                 .comm = 1,
                                 .task = 1,
                                 .sample_id_all = 1,
                                 .mmap2 = 1,
                                 .comm_exec = 1};
  for (int cpu = 0; cpu < MOST_CPUS && cpu < sysconf(_SC_NPROCESSORS_ONLN); ++cpu) {
    const int event = (int)syscall(SYS_perf_event_open, &attr, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (event < 0) return 0;
    buffers[cpu] =
        mmap(NULL, (size_t)getpagesize() + DATA_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
    OK(buffers[cpu] == MAP_FAILED);
  }
  OK(ph_reader__feed(reader, "PERFILE2\20\0\0\0\0\0\0\0", 16));
  feed_header(RECORD_ATTR, sizeof attr);
  OK(ph_reader__feed(reader, &attr, sizeof attr));
  return 1;
}

static void drain(void) {
  for (int cpu = 0; cpu < MOST_CPUS && buffers[cpu] != NULL; ++cpu) {
    struct perf_event_mmap_page* page = buffers[cpu];
    const uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
    while (page->data_tail < head) {
      const uint64_t at = page->data_tail % DATA_BYTES, left = head - page->data_tail;
      const uint64_t size = left < DATA_BYTES - at ? left : DATA_BYTES - at;
      OK(ph_reader__feed(reader, (char*)page + page->data_offset + at, size));
      __atomic_store_n(&page->data_tail, page->data_tail + size, __ATOMIC_RELEASE);
    }
  }
  feed_header(RECORD_FINISHED_ROUND, 0);
}

static void refresh(void) {
  if (evlist_info(f.evlist).nr_evsels == 0) return;
  struct ph_hists* hists = hists_by(evsel_at(f.evlist, 0), "comm,symbol", 0);
  for (uint32_t entry = 0; entry < nr_entries(hists); ++entry) {
    const char *comm = key_at(hists, entry, 0).text, *name = key_at(hists, entry, 1).text,
               *colon = strchr(comm, ':');
    if (strncmp(comm, "build", 5) != 0 || colon == NULL) continue;
    const int64_t count = value_at(hists, entry).count;
    nr_samples += count;
    if (strncmp(name, "build", 5) == 0 && strncmp(name, comm, (size_t)(colon - comm)) != 0) nr_wrong += count;
    if (atoi(colon + 1) < 100) continue;
    nr_in_long_lived += count;
    if ((key_at(hists, entry, 1).flags & PH_HIST_KEY_UNKNOWN) == 0) nr_named_in_long_lived += count;
  }
  ph_hists__delete(hists);
  OK(ph_evlist__reset(f.evlist));
}

static void watch(const char* command) {
  const pid_t child = fork();
  if (child == 0) _exit(execl("/bin/sh", "sh", "-c", command, (char*)NULL));
  int status = 0;
  for (int tick = 1; waitpid(child, &status, WNOHANG) == 0; ++tick) {
    usleep(20000);
    drain();
    if (tick % 25 == 0) refresh();
  }
  OK(status);
}

int main(int argc, char** argv) {
  OK(argc != 2 || ph_evlist__new(NULL, &f.evlist) || ph_reader__new(f.evlist, NULL, &reader));
  if (!open_events()) return SKIPPED;
  uint64_t early_heap = 0, early_files = 0, heap = 0, files = 0;
  for (int tenth = 1; tenth <= 10; ++tenth) {
    watch(argv[1]);
    /* So that each measure is taken with the same processes running, and with no rows. */
    watch("sleep 1; sleep 1; sleep 2");
    refresh();
    refresh();
    heap = heap_bytes();
    files = nr_open_files();
    printf("tenth %d: heap %" PRIu64 ", %" PRIu64 " descriptors\n", tenth, heap, files);
    if (tenth > 1) continue;
    early_heap = heap;
    early_files = files;
  }
  printf("%" PRId64 " samples, %" PRId64 " with a wrong name; %" PRId64 " of %" PRId64
         " named in processes of 100 ms\n",
         nr_samples, nr_wrong, nr_named_in_long_lived, nr_in_long_lived);
  CHECK_EQ(nr_wrong, 0);
  CHECK(nr_in_long_lived > 0 && nr_named_in_long_lived * 100 >= nr_in_long_lived * 99);
  CHECK(heap * 10 <= early_heap * 11);
  CHECK(files * 10 <= early_files * 11);
  ph_reader__delete(reader);
  ph_evlist__delete(f.evlist);
  return exit_status();
}
