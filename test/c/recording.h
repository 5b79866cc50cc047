/* Profiles as bytes, for the tests of reading. */
#ifndef PERFHIST_TEST_RECORDING_H
#define PERFHIST_TEST_RECORDING_H

#include "fixture.h"

void write_file(const char* path, const void* bytes, size_t size);

/* perf's pipe layout, with one event whose samples are of thread 1 and have a time and a period. */
struct stream {
  uint64_t words[256];
  size_t size; /* In bytes. */
};

struct stream new_stream(void);
/* The file layout, with samples of the periods from 1 to `count`. The caller frees it. */
void* file_of_samples(size_t count, size_t* size);
/* The name has at most seven characters. */
void put_comm(struct stream* stream, const char* name, uint64_t time);
void put_sample(struct stream* stream, uint64_t period, uint64_t time);
void put_round(struct stream* stream);

#endif
