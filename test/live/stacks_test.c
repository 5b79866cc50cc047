/* Stacks as hosts have them: return addresses, kernel frames, namesakes, generated code and gaps. */
#include <execinfo.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "processes.h"

static jmp_buf way_back;
static uint64_t return_address;

__attribute__((noreturn, noinline)) void fatal(void) {
  return_address = (uint64_t)__builtin_return_address(0);
  longjmp(way_back, 1);
}
__attribute__((noinline, no_sanitize("address", "undefined"))) void real_caller(void) { fatal(); }
__attribute__((noinline, no_sanitize("address", "undefined"))) void never_called(void) {}

/* The outermost function of a stack of this process. Valid until the next call. */
static const char* caller_in(const uint64_t* addresses, size_t depth, uint32_t flags) {
  static char name[100];
  const struct fixture f = empty_fixture(NULL);
  OK(ph_evlist__read_mappings(f.evlist, 0));
  SIZED(ph_sample, one, .addresses = addresses, .depth = depth, .flags = flags);
  OK(ph_evsel__add_samples(f.evsel, &one, 1, 0));
  struct ph_hists* hists = hists_by(f.evsel, "symbol", PH_HISTS_CHILDREN);
  for (uint32_t entry = 0; entry < nr_entries(hists); ++entry) {
    if (depth == 1 || value_at(hists, entry).period == 0)
      snprintf(name, sizeof name, "%s", key_at(hists, entry, 0).text);
  }
  ph_hists__delete(hists);
  ph_evlist__delete(f.evlist);
  return name;
}

static void return_addresses(void) {
  if (setjmp(way_back) == 0) real_caller();
  const uint64_t leaf = (uint64_t)fatal, next = (uint64_t)never_called;
  const uint64_t kernel_mark = (uint64_t)-128, user_mark = (uint64_t)-512;
  CHECK_TEXT(caller_in((uint64_t[]){leaf, return_address}, 2, 0), "real_caller");
  CHECK_TEXT(caller_in((uint64_t[]){leaf, next}, 2, PH_SAMPLE_CALL_SITES), "never_called");
  CHECK_TEXT(caller_in(&next, 1, 0), "never_called");
  CHECK_TEXT(caller_in((uint64_t[]){kernel_mark, 0xffffffff81000000, user_mark, next}, 4, 0), "never_called");
}

#ifdef __x86_64__
void faults_at_once(void);
__asm__(
    ".pushsection .text\n"
    ".type lies_before, @function\n"
    "lies_before: .fill 7, 1, 0x90; ret\n"
    ".size lies_before, .-lies_before\n"
    ".type faults_at_once, @function\n"
    "faults_at_once: .cfi_startproc; ud2; .cfi_endproc\n"
    ".size faults_at_once, .-faults_at_once\n"
    ".popsection");

static void* signal_stack[64];
static int signal_depth;

static void take_stack(int number) {
  (void)number;
  signal_depth = backtrace(signal_stack, 64); /* NOLINT(bugprone-signal-handler) */
  longjmp(way_back, 1);                       /* NOLINT(bugprone-signal-handler) */
}

static void a_signal_at_a_first_byte(void) {
  signal(SIGILL, take_stack);
  if (setjmp(way_back) == 0) faults_at_once();
  const struct fixture f = empty_fixture(NULL);
  OK(ph_evlist__read_mappings(f.evlist, 0));
  SIZED(ph_sample, one, .addresses = (const uint64_t*)signal_stack, .depth = (size_t)signal_depth);
  OK(ph_evsel__add_samples(f.evsel, &one, 1, 0));
  const char* const listing = take_listing(hists_by(f.evsel, "symbol", PH_HISTS_CHILDREN));
  CHECK_EQ(strstr(listing, "faults_at_once=") != NULL, 1);
  CHECK_EQ(strstr(listing, "a_signal_at_a_first_byte=") != NULL, 1);
  CHECK_EQ(strstr(listing, "lies_before=") != NULL, 0);
  ph_evlist__delete(f.evlist);
}
#endif

static int note_address(void* ctx, uint32_t nesting, struct ph_frame* frame) {
  if (nesting == 0 && frame->address > 0x10) *(uint64_t*)ctx = frame->address;
  return 0;
}

static void a_resolver_gets_the_call_site(uint32_t flags, uint64_t expected) {
  uint64_t asked = 0;
  SIZED(ph_evlist_opts, opts, .ctx = &asked, .resolve = note_address);
  const struct fixture f = empty_fixture(&opts);
  SIZED(ph_sample, one, .addresses = (uint64_t[]){0x10, 0x500}, .depth = 2, .flags = flags);
  OK(ph_evsel__add_samples(f.evsel, &one, 1, 0));
  ph_hists__delete(hists_by(f.evsel, "symbol", PH_HISTS_CHILDREN));
  CHECK_EQ(asked, expected);
  ph_evlist__delete(f.evlist);
}

static void the_retired_flag_is_refused(void) {
  SIZED(ph_evlist_opts, opts, .flags = 4);
  struct ph_evlist* evlist;
  CHECK_FAILS(ph_evlist__new(&opts, &evlist), PH_ERR_UNSUPPORTED,
              "PH_EVLIST_RESOLVE_CALL_SITES (4), which is retired; remove it");
}

static void kernel_frames(void) {
  shell(
      "printf 'ffffffff81000000 T _text\\nffffffff81000100 T schedule\\nffffffff81000200 T _etext\\n' "
      ">kallsyms");
  SIZED(ph_evlist_opts, opts, .kallsyms = "kallsyms");
  const struct fixture f = empty_fixture(&opts);
  SIZED(ph_context, context, .mode = PH_MODE_KERNEL);
  SIZED(ph_sample, one, .addresses = (uint64_t[]){0xffffffff81000110}, .depth = 1, .context = &context);
  OK(ph_evsel__add_samples(f.evsel, &one, 1, 0));
  CHECK_TEXT(symbols(f), "schedule=1");
  ph_evlist__delete(f.evlist);
}

static int write_to(void* file, const void* bytes, size_t size) {
  return fwrite(bytes, 1, size, file) != size;
}

static void namesakes(void) {
  const struct fixture f = empty_fixture(NULL), copy = empty_fixture(NULL);
  for (int web = 0; web < 2; ++web) {
    SIZED(ph_frame, frame, .function = "update", .file = web ? "web/util.lua" : "db/util.lua", .line = 2);
    SIZED(ph_sample, one, .count = 10 + web, .frames = &frame, .depth = 1);
    OK(ph_evsel__add_samples(f.evsel, &one, 1, 0));
  }
  CHECK_TEXT(symbols(f), "update=11 update=10");
  struct ph_hists* files = hists_by(f.evsel, "srcfile", 0);
  CHECK_TEXT(key_at(files, 0, 0).path, "web/util.lua");
  CHECK_TEXT(take_listing(files), "util.lua=11 util.lua=10");

  FILE* file = fopen("saved.pb.gz", "w");
  OK(ph_evlist__write(f.evlist, write_to, file, NULL));
  OK(fclose(file));
  OK(ph_evlist__read(copy.evlist, "saved.pb.gz", NULL));
  CHECK_TEXT(symbols(copy), "update=11 update=10");
  ph_evlist__delete(copy.evlist);
  ph_evlist__delete(f.evlist);
}

static void a_jit_map_that_grows(void) {
  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(path, "w");
  const struct fixture f = empty_fixture(NULL);
  SIZED(ph_mapping, mapping, .start = 0x1000, .end = 0x2000, .path = "//anon", .pid = getpid());
  OK(ph_evlist__add_mapping(f.evlist, &mapping));
  add_address(f, getpid(), 0x1040, 3);
  add_address(f, getpid(), 0x1400, 2);
  OK(fputs("1000 100 live\n", map) < 0 || fflush(map));
  CHECK_TEXT(symbols(f), "live=3 [unknown]=2");
  OK(fputs("1400 10 la", map) < 0 || fflush(map));
  symbols(f);
  OK(fputs("te\n", map) < 0 || fflush(map));
  CHECK_TEXT(symbols(f), "live=3 late=2");
  /* A map that is written anew does not take the old functions' samples. */
  map = freopen(path, "w", map);
  OK(map == NULL || fputs("1000 100 next\n", map) < 0 || fclose(map));
  CHECK_TEXT(symbols(f), "[ambiguous] live or next=3 late=2");
  OK(unlink(path));
  ph_evlist__delete(f.evlist);
}

static void a_missed_mapping(void) {
  const struct fixture f = empty_fixture(NULL);
  OK(ph_evlist__read_mappings(f.evlist, 0));
  add_address(f, 0, (uint64_t)fatal, 4);
  add_address(f, 0, 0x1000, 2);
  add_address(f, 0, 0x2000, 1);
  struct ph_hists* hists = hists_by(f.evsel, "symbol", 0);
  RESULT(ph_hists_info, info);
  OK(ph_hists__info(hists, &info));
  CHECK_EQ(info.unmapped_count, 3);
  CHECK_EQ(nr_warnings_with(f.evlist, "no mapping covers"), 1);
  ph_hists__delete(hists);
  ph_evlist__delete(f.evlist);
}

int main(void) {
  enter_temporary_folder();
  return_addresses();
#ifdef __x86_64__
  a_signal_at_a_first_byte();
#endif
  a_resolver_gets_the_call_site(0, 0x4ff);
  a_resolver_gets_the_call_site(PH_SAMPLE_CALL_SITES, 0x500);
  the_retired_flag_is_refused();
  kernel_frames();
  namesakes();
  a_jit_map_that_grows();
  a_missed_mapping();
  return exit_status();
}
