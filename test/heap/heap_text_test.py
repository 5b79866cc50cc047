"""The heap text of jemalloc, gperftools and Go gives the figures of arithmetic, and of their own tools."""
import ctypes.util
import math
import os
import re

from program_case import ProgramCase, needs

MAPS = ("\nMAPPED_LIBRARIES:\n1000-2000 r-xp 00000000 08:01 7 /gone/app\n"
        "3000-4000 r-xp 00000000 08:01 8 /gone/libjemalloc.so.2\n")
JEMALLOC = """heap_v2/1000
  t*: 3: 2100 [0: 0]
  t0: 3: 2100 [0: 0] main
@ 0x3011 0x1011 0x1021
  t*: 2: 100 [0: 0]
  t0: 2: 100 [0: 0]
@ 0x3011 0x1031
  t*: 1: 2000 [0: 0]
""" + MAPS
GPERFTOOLS = "heap profile: 2: 100 [ 5: 700] @ heapprofile\n 2: 100 [ 5: 700] @ 0x1011 0x1021\n" + MAPS
GO = ("heap profile: 1: 500 [1: 500] @ heap/2000\n1: 500 [1: 500] @ 0x47 0x48 0x49\n"
      "#\t0x46\tmain.make+0x1a\t/src/my app/a.go:7\n#\t0x47\tmain.main+0x2\t\t/src/a.go:9\n\n"
      "# runtime.MemStats\n# Alloc = 5\n")
PROGRAM = r"""#include <stdlib.h>
void* volatile kept;
void small(void) { kept = malloc(100); }
void large(void) { kept = malloc(300000); }
void passing(void) { free(kept = malloc(5000)); }
int main(void) { for (int i = 0; i < 100000; i++) small(), passing(), i % 1000 ? (void)0 : large(); }"""


def scaled(amount, size):
    return round(amount / (1 - math.exp(-size / 1000)))


class HeapText(ProgramCase):
    def events(self):
        return {event["name"]: event["period"] for event in self.json("report", "-q")["events"]}

    def test_a_dump_of_jemalloc_is_scaled_and_loses_the_allocators_frames(self):
        for text in JEMALLOC, "\ufeff\n" + JEMALLOC.replace("\n", "\r\n").replace("  ", "\t"):
            self.data.write_text(text)
            self.assertEqual(self.periods("sym", "-e", "inuse_space"),
                             {"0x0000000000000010": scaled(100, 50), "0x0000000000000030": scaled(2000, 2000)})
            self.assertEqual(self.events(), {"inuse_objects": scaled(2, 50) + scaled(1, 2000),
                                             "inuse_space": scaled(100, 50) + scaled(2000, 2000)})
        self.assertEqual(list(self.periods("dso", "-e", "inuse_space", "--show-allocators")), ["libjemalloc.so.2"])
        for form in "pprof", "otlp":
            self.output("export", "--to", form, "-o", form)
            self.assertIn("estimates", self.warnings("-i", form))
            self.assertEqual(list(self.periods("dso", "-e", "inuse_space", "-i", form)), ["app"])

    def test_that_of_gperftools_is_exact_unless_it_has_an_interval(self):
        self.data.write_text(GPERFTOOLS)
        self.assertEqual(self.events(),
                         {"alloc_objects": 5, "alloc_space": 700, "inuse_objects": 2, "inuse_space": 100})
        self.assertNotIn("estimates", self.warnings())
        self.data.write_text(GPERFTOOLS.replace("heapprofile", "heap_v2/1000"))
        self.assertEqual(self.events()["alloc_space"], scaled(700, 140))

    def test_that_of_go_has_names_and_twice_its_interval(self):
        self.data.write_text(GO)
        self.assertEqual(self.paths("-q"), {"main.main;main.make": scaled(500, 500)})
        self.assertEqual(self.paths("-q", "--hide", "make"), {"main.main": scaled(500, 500)})

    def test_a_cut_line_gives_no_frame_and_loses_no_other(self):
        whole = GPERFTOOLS.removesuffix(MAPS)
        for end in " 1: 7 [ 1: 7] @ 0x10", " 1: 7 [":
            self.data.write_text(whole + end)
            done = self.perfhist("export", "-q", "--to", "folded")
            self.assertEqual([line.split()[-1] for line in done.stdout.splitlines()], ["100"])
            self.assertIn("truncated", done.stderr)

    def test_what_cannot_be_read_says_why(self):
        for text, cause in [(JEMALLOC.removesuffix(MAPS), "ends before its list of mappings"),
                            (JEMALLOC.replace("  t*: 1: 2000 [0: 0]\n", ""), "has no figures"),
                            (JEMALLOC.replace("0x1031", "main"), "line 7: its stack has a word that is no address"),
                            (JEMALLOC.replace("2: 100", "2: -100"), "line 5: it lacks the figures"),
                            (JEMALLOC[:-9], "may be cut"),
                            (GO[:GO.index("a.go:9")], "may be cut"),
                            (JEMALLOC * 2, "a second profile"),
                            (GPERFTOOLS.replace("heapprofile", "growth"), "'growth'"),
                            (JEMALLOC.replace("2: 100", f"{2**62}: {2**62}"), "63 bits")]:
            self.data.write_text(text)
            done = self.perfhist("report")
            self.assertEqual(done.returncode, 1)
            self.assertIn(cause, done.stderr)

    def check_beside(self, tool, library, environment):
        if not ctypes.util.find_library(library):
            self.skipTest(f"{library} is not installed")
        app = self.compile(PROGRAM, "-fno-builtin", "-Wl,--no-as-needed", f"-l:{ctypes.util.find_library(library)}")
        self.tool(app, env=os.environ | environment)
        dump = max(self.folder.glob("dump*.heap"))
        for event in "inuse_space", "inuse_objects", "alloc_space", "alloc_objects":
            rows = re.findall(r"(?m)^ *(\d+) .* (small|large|passing)$",
                              self.tool(tool, "--text", "--show_bytes", f"--{event}", "--nodefraction=0", app, dump))
            theirs = {name: int(figure) for figure, name in rows if int(figure)}
            ours = self.periods("sym", "-i", dump, "-e", event)
            self.assertGreaterEqual(len(theirs), 2)
            for name, figure in theirs.items():
                self.assertAlmostEqual(ours[name], figure, delta=1, msg=f"{event} of {name}")

    @needs("jeprof")
    def test_a_real_dump_has_the_figures_of_jeprof(self):
        self.check_beside("jeprof", "jemalloc",
                          {"MALLOC_CONF": "prof:true,prof_final:true,prof_accum:true,prof_prefix:dump"})

    @needs("google-pprof")
    def test_a_real_profile_has_the_figures_of_gperftools(self):
        self.check_beside("google-pprof", "tcmalloc", {"HEAPPROFILE": "dump"})
