/* Annotation of frames that come with their names. test/annotate has real programs. */
#include "fixture.h"

static void named_frames_have_lines_and_no_instructions(void) {
  struct fixture small = small_fixture(NULL);
  struct ph_annotation* annotation;
  SIZED(ph_annotation_opts, opts, .function = "main");
  RESULT(ph_annotation_info, info);
  RESULT(ph_annotated_function, function);
  RESULT(ph_annotated_line, line);
  RESULT(ph_annotated_instruction, instruction);
  OK(ph_evsel__create_annotation(small.evsel, &opts, &annotation));
  ph_evlist__delete(small.evlist);

  OK(ph_annotation__info(annotation, &info));
  CHECK_EQ(info.nr_functions, 1);
  CHECK_EQ(info.base, 100);
  OK(ph_annotation__function(annotation, 0, &function));
  CHECK_TEXT(function.name, "main");
  CHECK_EQ(function.period, 10);
  CHECK_EQ(function.calls_period, 90);
  int64_t self = 0, calls = 0;
  for (uint32_t index = 0; index < function.nr_lines; ++index) {
    OK(ph_annotation__line(annotation, 0, index, &line));
    self += line.period;
    calls += line.calls_period;
  }
  CHECK_EQ(self, 10);
  CHECK_EQ(calls, 90);
  CHECK(ph_annotation__instruction(annotation, 0, 0, &instruction) != PH_OK);
  ph_annotation__delete(annotation);
}

static void wrong_options_are_refused(void) {
  struct fixture small = small_fixture(NULL);
  struct ph_annotation* annotation;
  const char* const maps[] = {"nowhere", NULL};
  SIZED(ph_annotation_opts, bad_map, .prefix_maps = maps);
  SIZED(ph_annotation_opts, bad_flag, .flags = 1U << 31);
  CHECK_INVALID(ph_evsel__create_annotation(small.evsel, &bad_map, &annotation), "OLD=NEW");
  CHECK_INVALID(ph_evsel__create_annotation(small.evsel, &bad_flag, &annotation), "flags");
  CHECK(annotation == NULL);
  ph_evlist__delete(small.evlist);
}

int main(void) {
  named_frames_have_lines_and_no_instructions();
  wrong_options_are_refused();
  return exit_status();
}
