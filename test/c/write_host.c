/* Reads profiles and writes a report through the C ABI, with the options that its arguments name. Each is
 * MEMBER=VALUE, or a file. With two files, the first is the baseline. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"

static int print(void* ctx, const void* bytes, size_t size) { return fwrite(bytes, size, 1, ctx) != 1; }

/* What follows NAME= in `word`, or NULL. */
static const char* value_of(const char* word, const char* name) {
  const size_t size = strlen(name);
  return strncmp(word, name, size) == 0 && word[size] == '=' ? word + size + 1 : NULL;
}

#define TEXT(member) \
  if (value_of(word, #member) != NULL) (member) = value_of(word, #member)
#define NUMBER(type, member) \
  if (value_of(word, #member) != NULL) (member) = (type)strtod(value_of(word, #member), NULL)

int main(int argc, char** argv) {
  SIZED(ph_evlist_opts, keep, .flags = PH_EVLIST_TIME_LOG);
  SIZED(ph_time_range, range, .end = UINT64_MAX);
  SIZED(ph_read_opts, read, .times = &range);
  SIZED(ph_filter, filter, .kind = 0);
  SIZED(ph_dso_alias, alias, .from = NULL);
  SIZED(ph_view_opts, view, .filters = &filter, .aliases = &alias);
  SIZED(ph_diff_opts, diff, .order = 1);
  SIZED(ph_annotation_opts, annotation, .function = NULL);
  SIZED(ph_timeline_opts, timeline, .nr_slices = 0);
  SIZED(ph_write_side, baseline, .evlist = NULL);
  SIZED(ph_write_opts, opts, .format = "text", .view = &view, .diff = &diff, .others = &baseline,
        .annotation = &annotation, .baseline_annotation = &annotation, .timeline = &timeline);
  struct ph_evlist* evlist = NULL;
  for (int index = 1; index < argc; ++index) {
    const char* word = argv[index];
    TEXT(opts.format);
    TEXT(opts.event);
    TEXT(opts.sort);
    TEXT(opts.fields);
    TEXT(opts.call_graph);
    TEXT(opts.separator);
    NUMBER(uint32_t, opts.flags);
    NUMBER(uint32_t, opts.subject);
    NUMBER(double, opts.percent_limit);
    NUMBER(int64_t, opts.max_entries);
    NUMBER(uint32_t, opts.group_order);
    NUMBER(uint32_t, view.flags);
    NUMBER(uint32_t, view.max_stack);
    TEXT(view.parent);
    TEXT(view.ignore_callees);
    NUMBER(uint32_t, filter.kind);
    TEXT(filter.text);
    NUMBER(int64_t, filter.min);
    NUMBER(int64_t, filter.max);
    TEXT(alias.from);
    TEXT(alias.to);
    NUMBER(uint32_t, diff.compute);
    NUMBER(uint32_t, diff.flags);
    NUMBER(int64_t, diff.baseline_weight);
    NUMBER(int64_t, diff.weight);
    TEXT(annotation.function);
    NUMBER(uint32_t, timeline.nr_slices);
    NUMBER(uint32_t, timeline.max_listed);
    NUMBER(uint64_t, range.start);
    NUMBER(uint64_t, range.end);
    if (strchr(word, '=') != NULL) continue;
    baseline.evlist = evlist;
    baseline.name = opts.name;
    opts.name = word;
    read.nr_times = range.start != 0;
    OK(ph_evlist__new(&keep, &evlist));
    OK(ph_evlist__read(evlist, word, &read));
  }
  view.nr_filters = filter.kind != 0;
  view.nr_aliases = alias.to != NULL;
  opts.nr_others = baseline.evlist != NULL;
  OK(ph_evlist__write(evlist, print, stdout, &opts));
  ph_evlist__delete(baseline.evlist);
  ph_evlist__delete(evlist);
  return exit_status();
}
