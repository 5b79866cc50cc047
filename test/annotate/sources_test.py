"""A source's text is shown only if the file is the source, wherever it has moved."""
import os
import shutil

import perf_data as perf
from program_case import BASE, WORK, ProgramCase, needs

LIBRARY = "void sift(void) {\n  for (volatile int i = 0; i < 80000000; i++);\n}\n"
NAMESAKE = "void sift(void);\nstatic char arena[4096]; /* An allocator. */\nint main(void) { sift(); return *arena; }\n"
LOOP = LIBRARY.splitlines()[1]
HOST = r"""#include <perfhist/perfhist.h>
#include <stdio.h>
int main(int argc, char** argv) {
  const char* folders[] = {argv[2], 0};
  struct ph_annotation_opts opts = {.sz = sizeof opts, .function = argv[1], .source_dirs = folders};
  struct ph_annotated_line line = {.sz = sizeof line};
  struct ph_evlist* evlist; struct ph_evsel* evsel; struct ph_annotation* annotation;
  if (ph_evlist__new(0, &evlist) || ph_evlist__read(evlist, "perf.data", 0) || ph_evlist__evsel(evlist, 0, &evsel) ||
      ph_evsel__create_annotation(evsel, &opts, &annotation)) return 1;
  for (uint32_t i = 0; ph_annotation__line(annotation, 0, i, &line) == PH_OK; i++)
    if (line.count) printf("%u %d [%s]\n", line.line, (int)line.count, line.text);
  ph_annotation__delete(annotation);
  ph_evlist__delete(evlist);
}
"""


class Case(ProgramCase):
    def write(self, path, text):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text)

    def functions(self, *words):
        return self.json("annotate", "-q", *words)["events"][0]["functions"]

    def hot_text(self, *words):
        return next(line["text"] for line in self.functions(*words)[0]["lines"] if line["samples"])


@needs("gcc")
class Sources(Case):
    def build(self, *flags, compiler="gcc"):
        self.write("vendor/sort/heap.c", LIBRARY)
        self.write("project/heap.c", NAMESAKE)
        self.tool(compiler, "-g", "-pie", "-fPIE", "vendor/sort/heap.c", "project/heap.c", "-o", "app", *flags)
        app = self.folder / "app"
        self.sample_at(app, *[self.instruction(app, "sift", "cmp")] * 2, self.starts(app)["main"])

    def assert_namesake_is_never_shown(self, *words):
        self.assertEqual(self.hot_text("--source-dir", "project", *words), LOOP)
        (self.folder / "vendor").rename(self.folder / "moved")
        self.assertIsNone(self.hot_text("--source-dir", "project", *words))
        self.assertIn("project/heap.c", self.perfhist("annotate", "--source-dir", "project", "sift", *words).stderr)
        for folder in "moved", "moved/sort":
            self.assertEqual(self.hot_text("--source-dir", "project", "--source-dir", folder, *words), LOOP)

    def test_a_namesake_with_no_checksum(self):
        self.build()
        self.assert_namesake_is_never_shown()
        self.assertEqual(self.run_host(HOST, "sift", "project"), ["2 2 []"])
        page = self.output("export", "--to", "html", "--source", "--source-dir", "project", "-S", "sift")
        self.assertNotIn("An allocator", page)
        diff = self.output("annotate", "--diff", "perf.data", "perf.data", "sift", "--source-dir", "project")
        self.assertNotIn("An allocator", diff)

    @needs("clang")
    def test_a_namesake_with_a_checksum(self):
        self.build("-gdwarf-5", compiler="clang")
        self.assert_namesake_is_never_shown()

    def test_a_namesake_in_a_stored_profile(self):
        self.build(*[f"-ffile-prefix-map={prefix}={self.folder}/{prefix}" for prefix in ("vendor", "project")])
        self.output("export", "--to", "pprof", "--lines", "-o", "stored.pb.gz")
        self.assert_namesake_is_never_shown("-i", "stored.pb.gz")

    def test_a_source_whose_lines_have_moved_has_no_text_whatever_its_time(self):
        self.build()
        for time in 1, 2**31:
            self.write("vendor/sort/heap.c", LIBRARY.replace("\n", "\n  // New.\n", 1))
            os.utime(self.folder / "vendor/sort/heap.c", (0, time))
            self.assertIsNone(self.hot_text())
            self.assertIn("not the source that was compiled", self.perfhist("annotate").stderr)

    def test_prefix_maps_undo_those_of_the_compiler(self):
        self.write("tree/src/app.c", WORK)
        (self.folder / "tree/build").mkdir()
        tree = (self.folder / "tree").resolve()
        for start, source, prefix, maps in [
                (tree, "src/app.c", ".", [".=tree", "./=tree/", "./src=tree/src", "src=tree/src"]),
                (tree, "./src/app.c", "./pkg", [".=nowhere --prefix-map ./pkg=tree", "pkg/src/=tree/src"]),
                (tree / "build", "../src/app.c", ".", [".=tree/build", "..=tree"]),
                (tree / "build", "../src/app.c", "/build", ["/build=tree/build", "/src=tree/src"])]:
            app = self.folder / "app"
            self.tool("env", "-C", start, f"PWD={start}", shutil.which("gcc"), "-g", "-pie", "-fPIE", source, "-o", app,
                      f"-ffile-prefix-map={start}={prefix}")
            self.sample_at(app, self.starts(app)["middle"])
            for each in maps:
                self.assertEqual(self.hot_text("--prefix-map", *each.split()), WORK.splitlines()[5], each)


class Inlined(Case):
    SOURCE = """#define INLINE static inline __attribute__((always_inline))
__attribute__((noinline)) void called(void) { __asm__ volatile("cld"); }
INLINE void inner(void) { __asm__ volatile("cmc"); }
INLINE void step(void) {
  __asm__ volatile("stc");
  inner();
  called();
}
__attribute__((noinline)) void other(void) { step(); }
int main(void) { step(); other(); }
"""

    def setUp(self):
        super().setUp()
        app = self.compile(self.SOURCE, "-O1", "-g", "-pie", "-fPIE")
        self.places = [self.instruction(app, *place) for place in
                       [("main", "stc"), ("other", "stc"), ("main", "cmc"), ("called", "cld"), ("main", "call")]]

    def costs(self, function, figure="samples"):
        return {line["line"]: line[figure] for line in function["lines"] if line.get(figure)}

    def test_its_copies_are_summed_by_its_own_lines(self):
        for fields in {}, {"fields": 0}:
            self.sample_at(self.folder / "app", *self.places[:4], **fields)
            self.output("export", "--to", "pprof", "--lines", "--inline", "-o", "stored.pb.gz")
            for words in ["step"], ["step (inlined)"], ["step", "-i", "stored.pb.gz"]:
                [step] = self.functions("--inline", *words)
                self.assertEqual((step["samples"], self.costs(step), self.costs(step, "inlined_samples")),
                                 (3, {5: 2, 6: 1}, {3: 1}), words)
                self.assertEqual(step["inlined_into"], ["main", "other"])
        self.assertRegex(self.output("annotate", "step"), r'(?s)step \(inlined\).*66.67% +5 +__asm__ volatile\("stc')
        self.assertEqual(self.run_host(HOST, "inner", "."), [f"3 1 [{self.SOURCE.splitlines()[2]}]"])

    def test_what_it_calls_counts_at_its_line(self):
        recording = perf.Recording(perf.Event(sample_type=perf.BASIC | perf.CALLCHAIN))
        recording.mmap2(1, BASE, 1 << 30, str(self.folder / "app"), inode=0)
        leaf, call = (BASE + place for place in self.places[3:])
        recording.sample(leaf, time=1, callchain=[perf.CONTEXT_USER, leaf, call + 5])
        recording.write(self.data)
        [step] = self.functions("step")
        self.assertEqual((step["samples"], step["calls_samples"], self.costs(step, "calls_samples")), (0, 1, {7: 1}))
