/* Binaries change at random moments under a host, which may learn of a mapping only when its process has
 * gone. No sample gets another build's name, and a file that is left alone keeps its own. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "processes.h"

static const char* const kNames[] = {"alpha", "gamma", "omega"};
static unsigned seed;

static int below(int limit) { return rand_r(&seed) % limit; }

/* It may fail, as the program may be running, or gone. */
static void change(void) {
  static const char* const kChanges[] = {"cp $1 next && mv next app",
                                         "cp $1 app",
                                         "cp -p $1 app",
                                         "rm app; cp -p $1 app",
                                         "cp app next && mv next app",
                                         "mv app next && mv next app",
                                         "touch -c app",
                                         "rm app"};
  char command[100];
  snprintf(command, sizeof command, "set %s; (%s) 2>/dev/null || true", kNames[below(3)], kChanges[below(8)]);
  shell(command);
}

enum way { WHILE_IT_RUNS, BY_INODE_AND_TIME, BY_INODE, BY_PATH };

/* Runs the program, adds one sample in it, and returns the name that the sample gets. */
static const char* name_of_run(const char* program, enum way way, int is_busy) {
  const struct fixture f = empty_fixture(NULL);
  char command[32];
  snprintf(command, sizeof command, "exec ./%s", program);
  const struct app app = start(command);
  struct stat file;
  struct timespec now;
  OK(stat(program, &file) || clock_gettime(CLOCK_MONOTONIC, &now));
  if (is_busy && below(2)) change();
  if (way == WHILE_IT_RUNS) OK(ph_evlist__read_mappings(f.evlist, app.pid));
  stop(app);
  if (is_busy && below(4)) change();
  SIZED(ph_mapping, mapping, .start = app.address, .end = app.address + 1, .file_offset = app.offset,
        .path = path_of(program), .pid = app.pid, .inode = way != BY_PATH ? file.st_ino : 0,
        .time = way == BY_INODE_AND_TIME ? (uint64_t)(now.tv_sec * 1000000000 + now.tv_nsec) : 0);
  if (way != WHILE_IT_RUNS) OK(ph_evlist__add_mapping(f.evlist, &mapping));
  add_address(f, app.pid, app.address, 1);
  if (is_busy && below(2)) change();
  const char* listing = symbols(f);
  CHECK_EQ(evlist_info(f.evlist).nr_warnings, strcmp(listing, "[unknown]=1") == 0);
  ph_evlist__delete(f.evlist);
  return listing;
}

int main(void) {
  enter_temporary_folder();
  const char* const styles[] = {"none", "sha1", "same"};
  for (int style = 0; style < 3; ++style) {
    fetch_builds(styles[style]);
    int nr_named = 0;
    for (int round = 0; round < (getenv("PERFHIST_FULL") != NULL ? 600 : 32); ++round) {
      const char* build = kNames[below(3)];
      char text[32];
      snprintf(text, sizeof text, "cp %s app", build);
      shell(text);
      const char* listing = name_of_run("app", (enum way)(round % 4), 1);
      snprintf(text, sizeof text, "%s=1", build);
      nr_named += strcmp(listing, text) == 0;
      if (strcmp(listing, text) != 0) CHECK_TEXT(listing, "[unknown]=1");
    }
    CHECK(nr_named > 0);
    for (enum way way = WHILE_IT_RUNS; way <= BY_PATH; ++way)
      CHECK_TEXT(name_of_run("gamma", way, 0), way != BY_PATH ? "gamma=1" : "[unknown]=1");
  }
  return exit_status();
}
