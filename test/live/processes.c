#include "processes.h"

#include <dirent.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[] = "/tmp/perfhist-live-XXXXXX";

static void remove_folder(void) {
  char command[64];
  snprintf(command, sizeof command, "rm -rf %s", folder);
  if (system(command) != 0) perror(folder);
}

void enter_temporary_folder(void) { OK(mkdtemp(folder) == NULL || chdir(folder) || atexit(remove_folder)); }

void fetch_builds(const char* build_id) {
  OK(setenv("FROM", BUILDS, 1) || setenv("ID", build_id, 1));
  shell("rm -f alpha gamma omega app && cp \"$FROM/$ID\"/* .");
}

void shell(const char* command) { OK(system(command)); }

const char* path_of(const char* name) {
  static char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  return path;
}

struct app start(const char* command) {
  struct app app = {.output = popen(command, "re")};
  char line[100], *rest = line;
  OK(app.output == NULL || fgets(line, sizeof line, app.output) == NULL);
  app.pid = (int32_t)strtol(rest, &rest, 10);
  app.address = strtoull(rest, &rest, 16);
  app.offset = strtoull(rest, &rest, 16);
  return app;
}

void stop(struct app app) {
  OK(app.pid <= 1 || kill(app.pid, SIGKILL));
  pclose(app.output);
}

void add_address(struct fixture f, int32_t pid, uint64_t address, int64_t count) {
  SIZED(ph_context, context, .pid = pid, .tid = pid);
  SIZED(ph_sample, one, .count = count, .addresses = &address, .depth = 1, .context = &context);
  OK(ph_evsel__add_samples(f.evsel, &one, 1, 0));
}

void sample(struct fixture f, struct app app, int64_t count) {
  OK(ph_evlist__read_mappings(f.evlist, app.pid));
  add_address(f, app.pid, app.address, count);
}

const char* symbols(struct fixture f) { return take_listing(hists_by(f.evsel, "symbol", 0)); }

uint32_t nr_warnings_with(const struct ph_evlist* evlist, const char* word) {
  uint32_t count = 0;
  for (uint32_t index = 0; index < evlist_info(evlist).nr_warnings; ++index) {
    const char* text = NULL;
    OK(ph_evlist__warning(evlist, index, &text));
    count += strstr(text, word) != NULL;
  }
  return count;
}

uint64_t nr_open_files(void) {
  DIR* descriptors = opendir("/proc/self/fd");
  OK(descriptors == NULL);
  uint64_t count = 0;
  while (readdir(descriptors) != NULL) ++count;
  closedir(descriptors);
  return count - 3; /* ".", ".." and the folder itself. */
}
