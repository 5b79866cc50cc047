/* Each build keeps its own names, whatever becomes of its path and its process. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <stdlib.h>
#include "processes.h"

static void two_builds_at_one_path(void) {
  const struct fixture f = empty_fixture(NULL), other = empty_fixture(NULL);
  shell("cp alpha next && mv next app");
  const struct app old = start("exec ./app");
  sample(f, old, 3);
  shell("cp omega next && mv next app");
  const struct app young = start("exec ./app");
  sample(f, young, 2);
  sample(other, old, 1); /* Its file was deleted before its mappings were read. */
  stop(old);
  stop(young);
  shell("rm app");
  OK(ph_evlist__merge(f.evlist, other.evlist));
  ph_evlist__delete(other.evlist);
  CHECK_TEXT(symbols(f), "alpha=4 omega=2");
  CHECK_TEXT(take_listing(hists_by(f.evsel, "dso", 0)), "app=6");
  CHECK_TEXT(take_listing(hists_by(f.evsel, "srcfile", 0)), "app.c=6");
  CHECK_EQ(evlist_info(f.evlist).nr_warnings, 0);
  ph_evlist__delete(f.evlist);
}

static void overwritten_in_place(int was_loaded) {
  const struct fixture f = empty_fixture(NULL);
  shell("rm -f app && cp alpha app && touch -d yesterday app");
  const struct app old = start("exec ./app");
  sample(f, old, 3);
  if (was_loaded) CHECK_TEXT(symbols(f), "alpha=3");
  stop(old);
  shell("cp omega app");
  const struct app young = start("exec ./app");
  sample(f, young, 2);
  stop(young);
  CHECK_TEXT(symbols(f), was_loaded ? "alpha=3 omega=2" : "[unknown]=3 omega=2");
  CHECK_EQ(nr_warnings_with(f.evlist, "overwritten in place"), !was_loaded);
  ph_evlist__delete(f.evlist);
}

static void a_host_says_which_file(void) {
  const struct app app = start("exec ./alpha");
  stop(app);
  struct stat alpha;
  const int descriptor = open("alpha", O_RDONLY);
  OK(fstat(descriptor, &alpha));

  const struct fixture f = empty_fixture(NULL);
  SIZED(ph_mapping, mapping, .start = 0x1000, .end = 0x2000, .file_offset = app.offset,
        .path = path_of("omega"), .pid = app.pid, .device = alpha.st_dev, .inode = alpha.st_ino);
  OK(ph_evlist__add_mapping(f.evlist, &mapping));
  add_address(f, app.pid, 0x1000, 3);
  mapping.descriptor = descriptor;
  mapping.flags = PH_MAPPING_HAS_DESCRIPTOR;
  OK(ph_evlist__add_mapping(f.evlist, &mapping));
  add_address(f, app.pid, 0x1000, 2);
  mapping.build_id = "0123456789abcdef";
  CHECK_INVALID(ph_evlist__add_mapping(f.evlist, &mapping), "another build id");
  OK(close(descriptor));
  CHECK_TEXT(symbols(f), "[unknown]=3 alpha=2");
  CHECK_EQ(nr_warnings_with(f.evlist, "omega"), 1);
  ph_evlist__delete(f.evlist);
}

static struct ph_warning only_warning(struct fixture f) {
  RESULT(ph_warning, warning);
  CHECK_EQ(evlist_info(f.evlist).nr_warnings, 1);
  OK(ph_evlist__warning_info(f.evlist, 0, &warning));
  CHECK_INVALID(ph_evlist__warning_info(f.evlist, 1, &warning), "warning");
  return warning;
}

/* A host has no flags, and cannot record again. */
static void warnings_have_codes_and_advice_for_a_host(void) {
  const struct app app = start("exec ./alpha");
  stop(app);
  const struct {
    const char *file, *build_id;
    uint32_t code;
  } cases[] = {{"alpha", NULL, PH_WARNING_UNIDENTIFIED_FILE},
               {"alpha", "abcdef", PH_WARNING_WRONG_FILE},
               {"absent", "abcdef", PH_WARNING_MISSING_FILE}};
  for (size_t index = 0; index < sizeof cases / sizeof *cases; ++index) {
    const struct fixture f = empty_fixture(NULL);
    SIZED(ph_mapping, mapping, .end = 0x10000, .path = path_of(cases[index].file),
          .build_id = cases[index].build_id, .pid = app.pid);
    OK(ph_evlist__add_mapping(f.evlist, &mapping));
    add_address(f, app.pid, app.offset, 1);
    CHECK_TEXT(symbols(f), "[unknown]=1");
    const struct ph_warning warning = only_warning(f);
    CHECK_EQ(warning.code, cases[index].code);
    CHECK_EQ(warning.pid, app.pid);
    CHECK_TEXT(warning.path, mapping.path);
    CHECK_TEXT(warning.build_id, mapping.build_id != NULL ? mapping.build_id : "");
    CHECK(strstr(warning.text, "`descriptor`") && !strstr(warning.text, " --") &&
          !strstr(warning.text, "record"));
    ph_evlist__delete(f.evlist);
  }
}

static void an_exec_ends_the_old_mappings(void) {
  const struct fixture f = empty_fixture(NULL);
  shell("rm -f gate && mkfifo gate");
  const struct app app = start("echo $$; read line <gate; exec ./alpha");
  OK(ph_evlist__read_mappings(f.evlist, app.pid));
  char line[256];
  snprintf(line, sizeof line, "grep -m1 r-xp /proc/%d/maps", app.pid);
  FILE* maps = popen(line, "re");
  OK(maps == NULL || fgets(line, sizeof line, maps) == NULL || pclose(maps));
  const uint64_t in_shell = strtoull(line, NULL, 16);
  add_address(f, app.pid, in_shell, 1);
  shell("echo >gate");
  OK(fgets(line, sizeof line, app.output) == NULL);
  OK(ph_evlist__read_mappings(f.evlist, app.pid));
  add_address(f, app.pid, in_shell, 2);
  stop(app);
  struct ph_hists* hists = hists_by(f.evsel, "dso", 0);
  CHECK_EQ(nr_entries(hists), 2); /* The shell's, and [unknown] or the new program's. */
  ph_hists__delete(hists);
  ph_evlist__delete(f.evlist);
}

static int name_by_process(void* ctx, const struct ph_object* object, uint32_t nesting,
                           struct ph_frame* frame) {
  if (nesting == 0 && object->pid == *(int32_t*)ctx)
    frame->function = strlen(object->build_id) == 40 ? "sha1" : "none";
  return 0;
}

static void the_resolver_learns_process_and_build(const char* build_id) {
  struct app app = start("exec ./alpha");
  SIZED(ph_evlist_opts, opts, .ctx = &app.pid, .resolve_in = name_by_process);
  const struct fixture f = empty_fixture(&opts);
  sample(f, app, 1);
  stop(app);
  CHECK(strncmp(symbols(f), build_id, 4) == 0);
  ph_evlist__delete(f.evlist);
}

int main(void) {
  enter_temporary_folder();
  const char* const styles[] = {"none", "sha1", "same"};
  for (int style = 0; style < 3; ++style) {
    const char* build_id = style > 0 ? "sha1" : "none";
    fetch_builds(styles[style]);
    two_builds_at_one_path();
    a_host_says_which_file();
    the_resolver_learns_process_and_build(build_id);
    overwritten_in_place(0);
    overwritten_in_place(1);
  }
  warnings_have_codes_and_advice_for_a_host();
  an_exec_ends_the_old_mappings();
  return exit_status();
}
