/* Modules and BPF programs that come and go between two calls of ph_evlist__read_mappings. */

#include <stdlib.h>
#include <sys/prctl.h>

#include "bpf_filter.h"
#include "processes.h"

static const char* name_at(struct fixture f, uint64_t address) {
  OK(ph_evlist__reset(f.evlist));
  OK(ph_evlist__read_mappings(f.evlist, 0));
  SIZED(ph_context, context, .mode = PH_MODE_KERNEL);
  SIZED(ph_sample, one, .addresses = &address, .depth = 1, .context = &context);
  OK(ph_evsel__add_samples(f.evsel, &one, 1, 0));
  return symbols(f);
}

struct listed {
  uint64_t address;
  char row[200];
};

/* What /proc/kallsyms has for a program. */
static struct listed find_listed(const char* name) {
  struct listed found = {0};
  FILE* file = fopen("/proc/kallsyms", "r");
  for (char line[600]; file != NULL && fgets(line, sizeof line, file);) {
    char* const function = strstr(line, " bpf_prog_");
    if (function == NULL || strstr(function, name) == NULL) continue;
    found.address = strtoull(line, NULL, 16);
    snprintf(found.row, sizeof found.row, "%.*s=1", (int)strcspn(function + 1, "\t"), function + 1);
  }
  if (file != NULL) fclose(file);
  return found;
}

static int bpf_programs(void) {
  union bpf_attr attr;
  memset(&attr, 0, sizeof attr);
  const int early = load_filter("host_early");
  const struct listed first = find_listed("host_early");
  if (first.address == 0 || prctl(PR_GET_SECCOMP) != 0 ||
      syscall(SYS_bpf, BPF_PROG_GET_NEXT_ID, &attr, sizeof attr) != 0)
    return SKIPPED;
  const struct fixture f = empty_fixture(NULL);
  CHECK_TEXT(name_at(f, first.address + 100), first.row);
  const int late = load_filter("host_late_with_a_long_name");
  const struct listed second = find_listed("host_late");
  CHECK_TEXT(name_at(f, second.address + 100), second.row);
  close(early);
  CHECK_EQ(strstr(name_at(f, first.address + 100), "host_early") != NULL, 0);
  CHECK_TEXT(name_at(f, second.address), second.row);
  close(late);
  ph_evlist__delete(f.evlist);
  return 0;
}

/* Makes it the only module, at 0xffffffffc0000000, with one function. Its build id is its function's start.
 */
static void load_module(const char* name, const char* function) {
  char command[1000];
  snprintf(command, sizeof command,
           "m=%s f=%s; mkdir -p /sys/module/.new/notes && rm -rf /sys/module/* && mv /sys/module/.new "
           "/sys/module/$m && "
           "printf '\\4\\0\\0\\0\\4\\0\\0\\0\\3\\0\\0\\0GNU\\0%%.4s' $f "
           ">/sys/module/$m/notes/.note.gnu.build-id && "
           "echo \"$m 4096 0 - Live 0xffffffffc0000000\" >/proc/modules && "
           "printf 'ffffffff81000000 T _text\\nffffffffc0000000 t %%s\\t[%%s]\\n' $f $m >/proc/kallsyms",
           name, function);
  shell(command);
}

static void modules(void) {
  const uint64_t address = 0xffffffffc0000010;
  const struct fixture f = empty_fixture(NULL);
  load_module("early", "first");
  CHECK_TEXT(name_at(f, address), "first=1");
  load_module("late", "second");
  CHECK_TEXT(name_at(f, address), "second=1");
  load_module("late", "rebuilt");
  CHECK_TEXT(name_at(f, address), "rebuilt=1");
  shell(": >/proc/modules");
  CHECK_TEXT(name_at(f, address), "[unknown]=1");
  ph_evlist__delete(f.evlist);
}

int main(int argc, char** argv) {
  if (argc > 1) {
    modules();
    return exit_status();
  }
  char* const self = realpath(argv[0], NULL);
  enter_temporary_folder();
  int skipped = bpf_programs();
  char command[5000];
  snprintf(command, sizeof command, "unshare -rm '" MADE_UP_KERNEL "' '%s' modules", self);
  free(self);
  if (system("unshare -rm '" MADE_UP_KERNEL "' true") == 0) { /* NOLINT(cert-env33-c) */
    shell(command);
  } else {
    skipped = SKIPPED;
  }
  return exit_status() != 0 ? 1 : skipped;
}
