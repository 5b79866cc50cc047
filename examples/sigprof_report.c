/* Profiles itself from SIGPROF, prints a report, and writes a page to argv[1] or profile.html. */
#include <perfhist/perfhist.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>

static struct ph_ring* ring;

static void on_sigprof(int number, siginfo_t* info, void* interrupted) {
  (void)number, (void)info;
  uint64_t stack[64];
  struct ph_sample sample = {.sz = sizeof sample};
  ph_sample__unwind(&sample, interrupted, stack, 64);
  ph_ring__push(ring, &sample);
}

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

  sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = on_sigprof, .sa_flags = SA_SIGINFO | SA_RESTART},
            NULL);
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
