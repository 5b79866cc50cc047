/* Real processes that run app.c, in a temporary folder, and what a host does with them. */
#ifndef PERFHIST_TEST_PROCESSES_H
#define PERFHIST_TEST_PROCESSES_H

#include <stdio.h>

#include "fixture.h"

enum { SKIPPED = 77 };

struct app {
  FILE* output;
  int32_t pid;
  uint64_t address, offset; /* Of its function, in memory and in the file. */
};

/* Goes to a folder that is removed at exit. */
void enter_temporary_folder(void);

/* Copies the builds alpha, gamma and omega here. `build_id` is "sha1" or "none". */
void fetch_builds(const char* build_id);

/* The shell command must succeed. */
void shell(const char* command);

/* The path of `name` in the current folder. Valid until the next call. */
const char* path_of(const char* name);

struct app start(const char* command);
void stop(struct app app);

void add_address(struct fixture f, int32_t pid, uint64_t address, int64_t count);

/* Reads the process's mappings, and adds `count` samples in its function. */
void sample(struct fixture f, struct app app, int64_t count);

/* The listing by symbol, in which a place with no name is "". */
const char* symbols(struct fixture f);

uint32_t nr_warnings_with(const struct ph_evlist* evlist, const char* word);
uint64_t nr_open_files(void);

#endif
