/* A SIGPROF profiler of its own process. perfhist is not async-signal-safe, so the handler only fills a
 * buffer, and the samples are added afterwards. Build it with frame pointers and without inlining. */
#define _GNU_SOURCE
#include <inttypes.h>
#include <perfhist/perfhist.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>

#if defined(__x86_64__)
#define PC(machine) ((machine).gregs[REG_RIP])
#define SP(machine) ((machine).gregs[REG_RSP])
#define FP(machine) ((machine).gregs[REG_RBP])
#elif defined(__aarch64__)
#define PC(machine) ((machine).pc)
#define SP(machine) ((machine).sp)
#define FP(machine) ((machine).regs[29])
#else
#error "self_profile knows the registers of x86-64 and AArch64 only"
#endif

/* ---- The workload: parse, query and render take 60%, 30% and 10% of its time. ---- */

static volatile uint64_t sink;

static void checksum(int parts) {
  for (int i = 0; i < parts * 1000000; i++) sink = sink * 31 + 7;
}
static void parse(void) { checksum(6); }
static void query(void) { checksum(3); }
static void render(void) { checksum(1); }

static void serve_request(void) {
  parse();
  query();
  render();
}

/* ---- The sampler ---- */

enum { MAX_SAMPLES = 400, MAX_DEPTH = 64, INTERVAL_US = 2000 };

static uint64_t stacks[MAX_SAMPLES][MAX_DEPTH];
static struct ph_sample samples[MAX_SAMPLES];
static volatile sig_atomic_t nr_samples;
static uintptr_t main_frame;
static int64_t last_cpu_time;

static int64_t cpu_time(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void on_sigprof(int number, siginfo_t* info, void* interrupted) {
  (void)number, (void)info;
  if (nr_samples == MAX_SAMPLES) return;
  const ucontext_t* context = interrupted;
  uint64_t* stack = stacks[nr_samples];
  size_t depth = 0;
  stack[depth++] = (uint64_t)PC(context->uc_mcontext);

  /* A frame starts with its caller's frame and its return address. Only the live stack is ever read. */
  uintptr_t lowest = (uintptr_t)SP(context->uc_mcontext), frame = (uintptr_t)FP(context->uc_mcontext);
  while (depth < MAX_DEPTH && frame >= lowest && frame < main_frame && frame % sizeof frame == 0) {
    const uintptr_t* words = (const uintptr_t*)frame; /* NOLINT(performance-no-int-to-ptr) */
    stack[depth++] = words[1];
    lowest = frame + 1;
    frame = words[0];
  }

  /* The kernel rounds the interval to its tick, so the period is measured. */
  const int64_t now = cpu_time();
  samples[nr_samples++] = (struct ph_sample){
      .sz = sizeof *samples, .period = now - last_cpu_time, .addresses = stack, .depth = depth};
  last_cpu_time = now;
}

static void check_system(int succeeded, const char* what) {
  if (succeeded) return;
  perror(what);
  exit(1);
}

static void set_timer(int microseconds) {
  const struct itimerval timer = {.it_interval.tv_usec = microseconds, .it_value.tv_usec = microseconds};
  check_system(setitimer(ITIMER_PROF, &timer, NULL) == 0, "setitimer");
}

/* ---- The analysis ---- */

static void check(int status) {
  if (status == PH_OK) return;
  fprintf(stderr, "self_profile: %s\n", ph_last_error());
  exit(1);
}

static void print_report(struct ph_evsel* evsel) {
  const struct ph_hists_opts opts = {.sz = sizeof opts, .sort = "dso,symbol", .flags = PH_HISTS_CHILDREN};
  struct ph_hists* hists;
  struct ph_hists_info info = {.sz = sizeof info};
  check(ph_evsel__create_hists(evsel, &opts, &hists));
  check(ph_hists__info(hists, &info));
  printf("# %" PRId64 " samples over %.2f s of CPU time\n", info.count, (double)info.period / 1e9);
  printf("# Children      Self  Shared Object  Symbol\n");
  for (uint32_t i = 0; i < info.nr_entries; i++) {
    struct ph_hist_value value = {.sz = sizeof value};
    struct ph_hist_key dso = {.sz = sizeof dso}, symbol = {.sz = sizeof symbol};
    check(ph_hists__value(hists, i, &value));
    check(ph_hists__key(hists, i, 0, &dso));
    check(ph_hists__key(hists, i, 1, &symbol));
    printf("%9.2f%% %8.2f%%  %-13s  %s\n", 100 * (double)value.children_period / (double)info.base,
           100 * (double)value.period / (double)info.base, dso.text, symbol.text);
  }
  ph_hists__delete(hists);
}

static void print_streams(struct ph_evlist* evlist) {
  struct ph_evlist_streams* all;
  const struct ph_evsel_streams* streams;
  check(ph_evlist__create_streams(evlist, 5, NULL, &all));
  check(ph_evlist_streams__entry(all, 0, &streams));
  printf("\n# Hot streams\n");
  for (uint32_t i = 0; i < ph_evsel_streams__nr_streams(streams); i++) {
    struct ph_stream stream = {.sz = sizeof stream};
    check(ph_evsel_streams__stream(streams, i, &stream));
    printf("%9.2f%%  ", 100 * stream.share);
    for (uint32_t depth = stream.nr_frames; depth-- > 0;) {
      struct ph_frame frame = {.sz = sizeof frame};
      check(ph_evsel_streams__frame(streams, i, depth, &frame));
      printf("%s%s", *frame.function ? frame.function : "[unknown]", depth ? " > " : "\n");
    }
  }
  ph_evlist_streams__delete(all);
}

int main(void) {
  main_frame = (uintptr_t)__builtin_frame_address(0);
  last_cpu_time = cpu_time();
  const struct sigaction action = {.sa_sigaction = on_sigprof, .sa_flags = SA_SIGINFO | SA_RESTART};
  check_system(sigaction(SIGPROF, &action, NULL) == 0, "sigaction");
  set_timer(INTERVAL_US);
  while (nr_samples < MAX_SAMPLES) serve_request();
  set_timer(0);

  struct ph_evlist* evlist;
  struct ph_evsel* evsel;
  const struct ph_evsel_opts event = {.sz = sizeof event, .name = "cpu", .unit = "nanoseconds"};
  check(ph_evlist__new(NULL, &evlist));
  check(ph_evlist__add_evsel(evlist, &event, &evsel));
  check(ph_evlist__read_mappings(evlist, 0));
  check(ph_evsel__add_samples(evsel, samples, MAX_SAMPLES, sizeof *samples));

  print_report(evsel);
  print_streams(evlist);
  ph_evlist__delete(evlist);
  return 0;
}
