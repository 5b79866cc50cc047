/* The life of an entry's extension, and the rows it is shown. */
#include <stdio.h>
#include <string.h>

#include "fixture.h"

struct extension {
  int64_t initialized, self, callees;
};

struct calls {
  size_t align;
  int inits, rows, destroys;
  int failing_init, failing_row; /* Counted from 1; 0 for none. */
};

static int init(void* ctx, void* ext) {
  struct calls* calls = ctx;
  struct extension* extension = ext;
  CHECK_EQ((uintptr_t)ext % (calls->align ? calls->align : sizeof(long double)), 0);
  CHECK(extension->initialized == 0 && extension->self == 0 && extension->callees == 0);
  if (calls->inits + 1 == calls->failing_init) return 1;
  extension->initialized = ++calls->inits;
  return 0;
}

static int add_row(void* ctx, void* ext, const struct ph_row* row) {
  struct calls* calls = ctx;
  struct extension* extension = ext;
  const struct ph_frame* root =
      (const void*)((const char*)row->frames + (row->depth - 1) * row->frame_stride);
  CHECK(extension->initialized);
  CHECK_EQ(row->sz, sizeof *row);
  CHECK_EQ(row->time, 1200);
  CHECK_TEXT(root->function, "main");
  CHECK_TEXT(row->context->comm, "app");
  CHECK(row->context->pid == 7 && row->context->tid == 8 && row->context->cpu == 2);
  CHECK_EQ(row->context->nr_labels, 1);
  CHECK_TEXT(row->context->labels->text, "/home");
  *(row->flags & PH_ROW_SELF ? &extension->self : &extension->callees) += row->period;
  return ++calls->rows == calls->failing_row;
}

static void destroy(void* ctx, void* ext) {
  struct extension* extension = ext;
  CHECK(extension->initialized);
  extension->initialized = 0;
  ++((struct calls*)ctx)->destroys;
}

/* Makes three entries, main, parse and eval, which see five rows between them. */
static int create(const struct ph_hist_entry_ops* ops, struct ph_hists** hists) {
  SIZED(ph_evlist_opts, evlist_opts, .time_quantum = 100);
  SIZED(ph_hists_opts, opts, .sort = "symbol", .ops = ops, .flags = PH_HISTS_CHILDREN);
  const struct fixture f = small_fixture(&evlist_opts);
  const int code = ph_evsel__create_hists(f.evsel, &opts, hists);
  ph_evlist__delete(f.evlist);
  return code;
}

static int create_counting(struct calls* calls, struct ph_hists** hists) {
  SIZED(ph_hist_entry_ops, ops, .size = sizeof(struct extension), .align = calls->align, .ctx = calls,
        .init = init, .add_row = add_row, .destroy = destroy);
  return create(&ops, hists);
}

static const struct extension* extension_at(const struct ph_hists* hists, uint32_t entry) {
  const void* ext;
  OK(ph_hists__ext(hists, entry, &ext));
  return ext;
}

static void extensions_live_as_long_as_the_hists(size_t align) {
  struct calls calls = {.align = align};
  struct ph_hists* hists;
  OK(create_counting(&calls, &hists));
  CHECK(calls.inits == 3 && calls.rows == 5 && calls.destroys == 0);
  CHECK_EQ(extension_at(hists, 0)->self, 10);
  CHECK_EQ(extension_at(hists, 0)->callees, 90);
  CHECK_EQ(extension_at(hists, 1)->self, 60);
  CHECK_EQ(extension_at(hists, 2)->self, 30);

  const void* ext;
  CHECK_INVALID(ph_hists__ext(hists, 3, &ext), "3");
  CHECK_INVALID(ph_hists__ext(hists, 0, NULL), "ext");
  ph_hists__delete(hists);
  CHECK_EQ(calls.destroys, 3);
}

static void canceling_destroys_what_was_initialized(struct calls calls) {
  struct ph_hists* hists;
  CHECK_FAILS(create_counting(&calls, &hists), PH_ERR_CANCELED, "");
  CHECK(hists == NULL);
  CHECK_EQ(calls.destroys, calls.inits);
  if (calls.failing_row) CHECK_EQ(calls.rows, calls.failing_row);
}

static void callbacks_are_optional(void) {
  SIZED(ph_hist_entry_ops, ops, .size = sizeof(struct extension));
  struct ph_hists* hists;
  OK(create(&ops, &hists));
  CHECK_EQ(extension_at(hists, 2)->self, 0);
  CHECK(extension_at(hists, 1) != extension_at(hists, 2));
  ph_hists__delete(hists);
}

static void a_size_that_wraps_is_refused(size_t size) {
  SIZED(ph_hist_entry_ops, ops, .size = size);
  struct ph_hists* hists;
  const int code = create(&ops, &hists);
  CHECK(code == PH_ERR_INVALID || code == PH_ERR_LIMIT || code == PH_ERR_NOMEM);
}

static int count_buckets(void* ctx, void* ext, const struct ph_row* row) {
  (void)ctx;
  CHECK(row->exact_count == (double)row->count);
  for (size_t i = 0; i < row->nr_buckets; ++i) {
    const struct ph_bucket* bucket = (const void*)((const char*)row->buckets + i * row->bucket_stride);
    CHECK(bucket->min == bucket->max && bucket->count == 1);
    ++*(int*)ext;
  }
  return 0;
}

static int has_more_buckets(void* ctx, const void* a, const void* b) {
  (void)ctx;
  return *(const int*)a > *(const int*)b;
}

static void ops_see_buckets_and_order_entries(void) {
  SIZED(ph_evlist_opts, evlist_opts, .flags = PH_EVLIST_DISTRIBUTIONS);
  const struct fixture f = empty_fixture(&evlist_opts);
  const int64_t periods[] = {5000, 3, 40, 700};
  for (int i = 0; i < 4; ++i) {
    SIZED(ph_frame, frame, .function = i == 0 ? "hot" : "varied");
    SIZED(ph_sample, sample, .period = periods[i], .frames = &frame, .depth = 1);
    OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  }
  SIZED(ph_hist_entry_ops, ops, .size = sizeof(int), .add_row = count_buckets,
        .comes_before = has_more_buckets);
  SIZED(ph_hists_opts, opts, .sort = "symbol", .ops = &ops);
  struct ph_hists* hists;
  OK(ph_evsel__create_hists(f.evsel, &opts, &hists));
  const struct ph_hist_value value = value_at(hists, 0);
  CHECK(value.min == 3 && value.p50 == 40 && value.p99 == 700 && value.max == 700);
  CHECK_TEXT(take_listing(hists), "varied=743 hot=5000");
  ph_evlist__delete(f.evlist);
}

struct numbered {
  const char* names[8];
  size_t nr_names;
  char stacks[128];
};

static int spell_by_number(void* ctx, void* ext, const struct ph_row* row) {
  struct numbered* seen = ctx;
  (void)ext;
  for (size_t at = 0; at < row->depth && seen->nr_names < 8; ++at)
    seen->names[seen->nr_names++] = row->frames[at].function;
  for (size_t at = 0; at < row->nr_frame_numbers; ++at) {
    const size_t used = strlen(seen->stacks);
    CHECK(row->frame_numbers[at] < seen->nr_names);
    snprintf(seen->stacks + used, sizeof seen->stacks - used, "%s%c", seen->names[row->frame_numbers[at] % 8],
             at + 1 < row->nr_frame_numbers ? '<' : ' ');
  }
  return 0;
}

static void a_numbered_frame_is_shown_once(void) {
  const struct fixture f = small_fixture(NULL);
  struct numbered seen = {{0}, 0, ""};
  struct ph_hists* hists;
  SIZED(ph_hist_entry_ops, ops, .size = 1, .ctx = &seen, .add_row = spell_by_number);
  SIZED(ph_hists_opts, opts, .sort = "symbol", .ops = &ops,
        .flags = PH_HISTS_CHILDREN | PH_HISTS_FRAME_NUMBERS);
  OK(ph_evsel__create_hists(f.evsel, &opts, &hists));
  CHECK_EQ(seen.nr_names, 3);
  /* A row is shown to the entry of each of its frames. The order of the rows is not promised. */
  CHECK(strstr(seen.stacks, "parse<main parse<main ") && strstr(seen.stacks, "eval<main eval<main "));
  CHECK_EQ(strlen(seen.stacks), strlen("parse<main parse<main eval<main eval<main main "));
  ph_hists__delete(hists);
  ph_evlist__delete(f.evlist);
}

int main(void) {
  a_numbered_frame_is_shown_once();
  ops_see_buckets_and_order_entries();
  extensions_live_as_long_as_the_hists(0);
  for (size_t align = 8; align <= 4096; align *= 8) extensions_live_as_long_as_the_hists(align);
  for (int n = 1; n <= 3; ++n) canceling_destroys_what_was_initialized((struct calls){.failing_init = n});
  for (int n = 1; n <= 5; ++n) canceling_destroys_what_was_initialized((struct calls){.failing_row = n});
  callbacks_are_optional();
  a_size_that_wraps_is_refused(SIZE_MAX);
  a_size_that_wraps_is_refused(SIZE_MAX / 3 + 1);
  return exit_status();
}
