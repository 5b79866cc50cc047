/* Checks and a small profile for the tests in C. A failed check is reported, and the test goes on. */
#ifndef PERFHIST_TEST_FIXTURE_H
#define PERFHIST_TEST_FIXTURE_H

#include <perfhist/perfhist.h>

#define PLACE(expression) __FILE__, __LINE__, #expression
#define CHECK(condition) check_number(PLACE(condition), (condition) != 0, 1)
#define CHECK_EQ(actual, expected) check_number(PLACE(actual), (int64_t)(actual), (int64_t)(expected))
#define CHECK_TEXT(actual, expected) check_text(PLACE(actual), actual, expected)
/* The call must return `code`, and its error text must contain `word`. */
#define CHECK_FAILS(call, code, word) check_failure(PLACE(call), call, code, word)
#define CHECK_INVALID(call, word) CHECK_FAILS(call, PH_ERR_INVALID, word)
/* Ends the program if the call fails, as what follows needs its result. */
#define OK(call) require_ok(PLACE(call), call)

/* Declares a struct that is zero but for its size and the given members. */
#define SIZED(type, name, ...) struct type name = {.sz = sizeof(struct type), __VA_ARGS__}
#define RESULT(type, name) struct type name = {.sz = sizeof(struct type)}

void check_number(const char* file, int line, const char* expression, int64_t actual, int64_t expected);
void check_text(const char* file, int line, const char* expression, const char* actual, const char* expected);
void check_failure(const char* file, int line, const char* call, int actual, int expected, const char* word);
void require_ok(const char* file, int line, const char* call, int code);

/* What main() returns. */
int exit_status(void);

struct buffer {
  char bytes[1 << 14];
  size_t size;
};

/* A sink for a `struct buffer`. It cancels rather than fill the last byte, so a zeroed buffer holds a text.
 */
int append_to_buffer(void* ctx, const void* bytes, size_t size);

struct fixture {
  struct ph_evlist* evlist;
  struct ph_evsel* evsel;
};

/* An evlist with one event, "cycles" in "ticks", and no samples. */
struct fixture empty_fixture(const struct ph_evlist_opts* opts);

/* The same with three samples: main;parse 60, main;eval 30 and main 10, all in /opt/app. */
struct fixture small_fixture(const struct ph_evlist_opts* opts);

/* Adds `count` samples, each of period 1, on `leaf` called by main. */
void add_named(struct ph_evsel* evsel, const struct ph_context* context, const char* leaf, int64_t count);

struct ph_evlist_info evlist_info(const struct ph_evlist* evlist);
struct ph_evsel* evsel_at(struct ph_evlist* evlist, uint32_t index);
struct ph_evsel_info evsel_info(const struct ph_evsel* evsel);
struct ph_hists* hists_by(struct ph_evsel* evsel, const char* sort, uint32_t flags);
uint32_t nr_entries(const struct ph_hists* hists);
struct ph_hist_key key_at(const struct ph_hists* hists, uint32_t entry, uint32_t key);
struct ph_hist_value value_at(const struct ph_hists* hists, uint32_t entry);

/* The entries on one line, as "NAME=PERIOD NAME=PERIOD": the text of the last key that each has, after a ">"
 * for each level above it, and its self period. Valid until the next call. Deletes the hists. */
const char* take_listing(struct ph_hists* hists);

/* One handle of each kind, made from small_fixture(). The hists is by symbol, with children and callchains,
 * and the callchain is that of its first entry, main. */
struct handles {
  struct ph_evlist* evlist;
  struct ph_evsel* evsel;
  struct ph_hists* hists;
  struct ph_callchain* callchain;
  struct ph_evlist_streams* all_streams;
  const struct ph_evsel_streams* streams;
};

struct handles open_handles(void);
void close_handles(const struct handles* handles);

/* The bytes that are allocated now. */
uint64_t heap_bytes(void);

#endif
