#include "recording.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RECORD_ATTR = 64, RECORD_FINISHED_ROUND = 68 };
static const uint64_t thread_1 = UINT64_C(1) << 32 | 1;

void write_file(const char* path, const void* bytes, size_t size) {
  FILE* file = fopen(path, "wb");
  if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) {
    perror(path);
    exit(EXIT_FAILURE);
  }
}

static void put(struct stream* stream, uint32_t type, const void* body, size_t size) {
  const struct perf_event_header header = {type, PERF_RECORD_MISC_USER, (uint16_t)(sizeof header + size)};
  char* end = (char*)stream->words + stream->size;
  memcpy(end, &header, sizeof header);
  memcpy(end + sizeof header, body, size);
  stream->size += header.size;
}

static const uint64_t magic = 0x32454c4946524550;
static const struct perf_event_attr attr = {
    .type = PERF_TYPE_SOFTWARE,
    .size = sizeof attr,
    .sample_id_all = 1,
    .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD};

void* file_of_samples(size_t count, size_t* size) {
  enum { header_size = 104, attr_size = sizeof attr + 16, start = header_size + attr_size };
  const uint64_t header[] = {magic, header_size, attr_size, header_size, attr_size, start, 32 * count};
  char* bytes = calloc(1, *size = start + 32 * count);
  if (!bytes) exit(EXIT_FAILURE);
  memcpy(bytes, header, sizeof header);
  memcpy(bytes + header_size, &attr, sizeof attr);
  for (size_t index = 0; index < count; ++index) {
    struct stream one = {{0}, 0};
    put_sample(&one, index + 1, index + 1);
    memcpy(bytes + start + 32 * index, one.words, 32);
  }
  return bytes;
}

struct stream new_stream(void) {
  struct stream stream = {{magic, 16}, 16};
  put(&stream, RECORD_ATTR, &attr, sizeof attr);
  return stream;
}

void put_comm(struct stream* stream, const char* name, uint64_t time) {
  uint64_t body[] = {thread_1, 0, thread_1, time};
  snprintf((char*)&body[1], sizeof body[1], "%s", name);
  put(stream, PERF_RECORD_COMM, body, sizeof body);
}

void put_sample(struct stream* stream, uint64_t period, uint64_t time) {
  const uint64_t body[] = {thread_1, time, period};
  put(stream, PERF_RECORD_SAMPLE, body, sizeof body);
}

void put_round(struct stream* stream) { put(stream, RECORD_FINISHED_ROUND, "", 0); }
