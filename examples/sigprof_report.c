/* Profiles itself from SIGPROF, prints a report, and writes a page to argv[1] or profile.html. */
#include <execinfo.h>
#include <perfhist/perfhist.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>

static struct ph_ring* ring;

/* NOLINTBEGIN(bugprone-signal-handler): glibc's backtrace() is safe once it has loaded its unwinder. */
static void on_sigprof(int number) {
  (void)number;
  void* frames[64];
  const int depth = backtrace(frames, 64);
  int first = 1; /* The frames up to the kernel's trampoline are the handler's own. */
  while (first < depth && frames[first - 1] != __builtin_return_address(0)) ++first;
  const struct ph_sample sample = {
      .sz = sizeof sample, .addresses = (uint64_t*)frames + first, .depth = (size_t)(depth - first)};
  ph_ring__push(ring, &sample);
}
/* NOLINTEND(bugprone-signal-handler) */

static int to_file(void* file, const void* bytes, size_t size) {
  return fwrite(bytes, 1, size, file) != size;
}

static void spin(int rounds) {
  for (volatile int i = 0; i < rounds * 1000000; i++) continue;
}
static void parse(void) { spin(3); }
static void render(void) { spin(1); }

int main(int argc, char** argv) {
  struct ph_evlist* evlist = NULL;
  struct ph_evsel* evsel;
  const struct ph_write_opts text = {.sz = sizeof text, .format = "text", .sort = "dso,sym"};
  const struct ph_write_opts html = {.sz = sizeof html, .format = "html", .name = argv[0]};
  FILE* page = fopen(argc > 1 ? argv[1] : "profile.html", "w");
  if (page == NULL) return perror("the page"), 1;
  int failed = ph_ring__new(NULL, &ring) || ph_evlist__new(NULL, &evlist) ||
               ph_evlist__add_evsel(evlist, NULL, &evsel) || ph_evlist__read_mappings(evlist, 0);

  backtrace((void* [1]){NULL}, 1);
  signal(SIGPROF, on_sigprof);
  setitimer(ITIMER_PROF, &(struct itimerval){{0, 4000}, {0, 4000}}, NULL);
  while (!failed && clock() < 3 * CLOCKS_PER_SEC / 2) parse(), render();
  signal(SIGPROF, SIG_IGN);

  failed = failed || ph_ring__drain(ring, evsel) || ph_evlist__write(evlist, to_file, stdout, &text) ||
           ph_evlist__write(evlist, to_file, page, &html);
  if (failed) fprintf(stderr, "%s\n", ph_last_error());
  ph_ring__delete(ring);
  ph_evlist__delete(evlist);
  return fclose(page) != 0 || failed;
}
