/* The library as a guest: it follows its own process's code, and leaves the program alone. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

static struct fixture own_process(void) {
  const struct fixture f = empty_fixture(NULL);
  OK(ph_evlist__read_mappings(f.evlist, 0));
  return f;
}

static const char* names(struct fixture f) { return take_listing(hists_by(f.evsel, "sym", 0)); }

static void plugins_keep_their_names_in_a_ring_and_without(void) {
  const struct fixture pushed = own_process(), added = own_process();
  struct ph_ring* ring;
  OK(ph_ring__new(NULL, &ring));
  for (int turn = 0; turn < 4; turn++) {
    void* plugin = dlopen(turn % 2 ? OMEGA : ALPHA, RTLD_NOW);
    const uint64_t address = (uintptr_t)dlsym(plugin, turn % 2 ? "omega" : "alpha");
    SIZED(ph_sample, sample, .count = 1 << turn, .addresses = &address, .depth = 1);
    OK(ph_ring__push(ring, &sample));
    OK(ph_evsel__add_samples(added.evsel, &sample, 1, 0));
    dlclose(plugin);
  }
  OK(ph_ring__drain(ring, pushed.evsel));
  CHECK_TEXT(names(pushed), "omega=10 alpha=5");
  CHECK_TEXT(names(added), "omega=10 alpha=5");
  ph_ring__delete(ring);
  ph_evlist__delete(pushed.evlist);
  ph_evlist__delete(added.evlist);
}

static void a_late_jit_is_named_and_the_hosts_own_mapping_stays(void) {
  const struct fixture f = own_process();
  const uint64_t code =
      (uintptr_t)mmap(NULL, 8192, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(path, "w");
  fprintf(map, "%lx 2000 jitted\n", (unsigned long)code);
  fclose(map);
  SIZED(ph_mapping, own, .start = code + 4096, .end = code + 8192, .path = "[own]");
  OK(ph_evlist__add_mapping(f.evlist, &own));
  RESULT(ph_frame, frame);
  OK(ph_evlist__frame_at(f.evlist, NULL, code + 5, 0, &frame));
  CHECK_TEXT(frame.function, "jitted");
  CHECK_EQ(frame.symbol_offset, 5);
  OK(ph_evlist__frame_at(f.evlist, NULL, code + 4096, 0, &frame));
  CHECK_TEXT(frame.dso, "[own]");
  unlink(path);
  ph_evlist__delete(f.evlist);
}

static void descriptors_that_the_program_took_back_are_left_alone(void) {
  const int lowest = dup(0);
  close(lowest);
  const struct fixture f = own_process();
  CHECK(evlist_info(f.evlist).nr_descriptors > 0);
  CHECK_EQ(dup(0), lowest);
  /* The worst case: each number gets the very file that the library had under it. */
  int taken[1024], nr_taken = 0;
  for (int number = lowest + 1; number < 1024; number++) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", number);
    const int file = fcntl(number, F_GETFD) >= 0 ? open(path, O_RDONLY | O_NONBLOCK) : -1;
    if (file >= 0) taken[nr_taken++] = dup2(file, number), close(file);
  }
  RESULT(ph_frame, frame);
  OK(ph_evlist__frame_at(f.evlist, NULL, (uintptr_t)names, 0, &frame));
  CHECK_TEXT(frame.function, "names");
  ph_evlist__delete(f.evlist);
  CHECK(nr_taken > 0);
  while (nr_taken > 0) CHECK_EQ(close(taken[--nr_taken]), 0);
}

static void junk_a_pid_and_a_new_folder_cost_no_name(void) {
  char folder[] = ALPHA, relative[64];
  snprintf(relative, sizeof relative, ".%s", strrchr(folder, '/'));
  *strrchr(folder, '/') = '\0';
  CHECK_EQ(chdir(folder), 0);
  const struct fixture f = own_process();
  struct ph_ring* ring;
  OK(ph_ring__new(NULL, &ring));
  const struct ph_context own = {.sz = sizeof own, .pid = getpid()};
  RESULT(ph_frame, frame);
  OK(ph_evlist__frame_at(f.evlist, &own, (uintptr_t)&frame, 0, &frame));
  void* plugin = dlopen(OMEGA, RTLD_NOW);
  OK(ph_evlist__frame_at(f.evlist, &own, (uintptr_t)dlsym(plugin, "omega"), 0, &frame));
  CHECK_TEXT(frame.function, "omega");
  dlclose(plugin);

  plugin = dlopen(relative, RTLD_NOW);
  const uint64_t address = (uintptr_t)dlsym(plugin, "alpha");
  SIZED(ph_sample, sample, .addresses = &address, .depth = 1, .context = &own);
  OK(ph_ring__push(ring, &sample));
  dlclose(plugin);
  CHECK_EQ(chdir("/"), 0);
  OK(ph_ring__drain(ring, f.evsel));
  struct ph_hists* hists = hists_by(f.evsel, "sym", 0);
  CHECK_TEXT(key_at(hists, 0, 0).text, "alpha");
  ph_hists__delete(hists);
  ph_ring__delete(ring);
  ph_evlist__delete(f.evlist);
}

static int is_pushing = 1;

static void* push_for_ever(void* ring) {
  static const uint64_t addresses[4000];
  const struct ph_context other = {.sz = sizeof other, .pid = -1};
  SIZED(ph_sample, sample, .addresses = addresses, .depth = 4000, .context = &other);
  while (__atomic_load_n(&is_pushing, __ATOMIC_RELAXED)) ph_ring__push(ring, &sample);
  return NULL;
}

static void a_child_gets_the_ring_empty(void) {
  const struct fixture f = empty_fixture(NULL);
  struct ph_ring* ring;
  OK(ph_ring__new(NULL, &ring));
  pthread_t pusher;
  pthread_create(&pusher, NULL, push_for_ever, ring);
  for (int turn = 0; turn < 30; turn++) {
    OK(ph_ring__drain(ring, f.evsel));
    OK(ph_evlist__reset(f.evlist));
    if (fork() == 0) {
      SIZED(ph_sample, sample, .count = 7);
      _exit(ph_ring__push(ring, &sample) || ph_ring__drain(ring, f.evsel) || evsel_info(f.evsel).count != 7);
    }
    int status = -1;
    wait(&status);
    CHECK_EQ(status, 0);
  }
  __atomic_store_n(&is_pushing, 0, __ATOMIC_RELAXED);
  pthread_join(pusher, NULL);
  ph_ring__delete(ring);
  ph_evlist__delete(f.evlist);
}

int main(void) {
  plugins_keep_their_names_in_a_ring_and_without();
  a_late_jit_is_named_and_the_hosts_own_mapping_stays();
  descriptors_that_the_program_took_back_are_left_alone();
  junk_a_pid_and_a_new_folder_cost_no_name();
  a_child_gets_the_ring_empty();
  return exit_status();
}
