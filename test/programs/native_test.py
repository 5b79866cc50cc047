"""Stripped code, stubs with no unwind rules, and manglings."""
import platform
import re
import unittest

import perf_data as perf
from harness import CXX
from program_case import BASE, WORK, ProgramCase, needs


class Stripped(ProgramCase):
    def stripped(self, source):
        app = self.compile(source, "-O1", "-pie", "-fPIE")
        leaf = re.search(r"(\w+) (\w+) T leaf", self.tool("nm", "-S", app))
        start, size = (int(number, 16) for number in leaf.groups())
        middle = self.starts(app)["middle"]
        self.tool("strip", app)
        self.sample_at(app, start, start + 4, start + size - 1, middle + 1)
        return {f"app+{start:#x}": 3, f"app+{middle:#x}": 1}

    def test_addresses_are_grouped_only_on_request(self):
        expected = self.stripped(WORK)
        self.assertEqual(len(self.periods("sym")), 4)
        self.assertRegex(self.warnings(), "most of it in app; .*--guess-functions")
        self.assertEqual(self.periods("sym", "--guess-functions"), expected)
        self.assertEqual(self.paths("--guess-functions"), expected)
        self.assertEqual(self.warnings("--guess-functions"), "")

    def test_a_diff_of_two_builds_has_one_unknown(self):
        for name, source in ("old", WORK), ("new", "int pad(int x) { return x * 7; }\n" + WORK):
            self.stripped(source)
            self.output("export", "--to", "pprof", "--guess-functions", "-o", f"{name}.pb.gz")
        for files in ("old.pb.gz", "new.pb.gz"), ("old.pb.gz", "perf.data"):
            self.assertEqual([row.split() for row in self.lines("diff", "-q", "--guess-functions", *files)],
                             [["100.00%", "+0.00%", "app", "[.]", "[unknown]"]])


class Names(ProgramCase):
    def test_a_cxx_name_of_some_kilobytes(self):
        parts = [f"a_component_of_kind_{number}" for number in range(200)]
        app = self.compile("".join(f"struct {part};" for part in parts) + "template <class...> void update() {}"
                           f"int main() {{ update<{','.join(parts)}>(); }}", "-pie", "-fPIE",
                           compiler=CXX[0], suffix="cpp")
        self.sample_at(app, *(start for name, start in self.starts(app).items() if "update" in name))
        self.assertEqual(self.periods("sym"), {f"update<{', '.join(parts)}>": 1})

    def test_a_name_that_nests_without_end_stays_mangled(self):
        name = "_Z1fI" + "P" * 60000 + "iEvv"
        app = self.compile(f'void f(void) __asm__("{name}"); void f(void) {{}} int main(void) {{}}', "-pie", "-fPIE")
        self.sample_at(app, self.starts(app)[name])
        self.assertEqual(self.paths(), {name: 1})

    def test_ocaml(self):
        names = {"camlDemo__work_123": "Demo.work_123", "camlStdlib__$2b$2b_7": "Stdlib.++_7",
                 "caml_alloc": "caml_alloc"}
        app = self.compile("".join(f"void {name}(void) {{}}" for name in names) + "int main(void) {}", "-pie", "-fPIE")
        self.sample_at(app, *(self.starts(app)[name] for name in names))
        self.assertEqual(self.periods("sym"), dict.fromkeys(names.values(), 1))
        self.assertEqual(self.periods("sym", "--no-demangle"), dict.fromkeys(names, 1))
        for stamp in 81, 87:
            (self.folder / f"{stamp}.folded").write_text(f"Demo.fib_{stamp} 1\n")
        self.assertRegex(self.output("diff", "-q", "81.folded", "87.folded"), r"^ +100.00% +\+0.00% .*Demo.fib\s*$")


class Unwinding(ProgramCase):
    @needs("ld.lld")
    def test_a_stub_of_lld_has_its_callers(self):
        self.compile("void tick(void) {}", "-O1", "-shared", "-fPIC", name="libtick.so")
        self.compile("void tick(void); __attribute__((noinline)) void work(void) {"
                     "for (long i = 0; i < 60000000; i++) tick(); } int main(void) { work(); return 0; }",
                     "-O1", "-fuse-ld=lld", "-L.", "-ltick", f"-Wl,-rpath,{self.folder}")
        self.record("--call-graph", "dwarf,1024", "./app")
        stubs = [path for path in self.paths() if path.endswith("tick@plt")]
        self.assertRegex(" ".join(stubs), r"^\S*;main;work;tick@plt$")

    @unittest.skipUnless(platform.machine() == "x86_64", "the program has x86-64 assembly")
    def test_a_function_that_a_signal_interrupted_at_its_first_byte(self):
        self.compile("""#include <signal.h>
            #include <unistd.h>
            __attribute__((noinline)) void before(void) { volatile char room[99]; room[0] = 0; _exit(room[0]); }
            __attribute__((noinline)) void victim(void) { __builtin_trap(); }
            void handler(int number) { for (volatile long i = 0; i < 30000000; i++); before(); }
            int main(void) { signal(SIGILL, handler); victim(); }
            """, "-O1", "-g", "-fcf-protection=none", "-fno-toplevel-reorder")
        self.record("--call-graph", "dwarf,16384", "./app")
        paths = [path for path in self.paths("--lines") if "handler" in path]
        self.assertTrue(paths)
        for path in paths:
            self.assertRegex(path, r";main app.c:6;victim app.c:4;[^;]*;handler app.c:5")

    def test_chains_that_followed_no_frame_pointer_get_a_warning(self):
        good = [BASE + 1, BASE + 2, 0]  # Past `main`, the C library has no frame pointers.
        for chains, share in ([good] * 19 + [[BASE, 0]], None), ([good, [BASE, 0], [BASE, 0x1234], [BASE]], 50):
            recording = perf.Recording(perf.Event(sample_type=perf.BASIC | perf.CALLCHAIN))
            recording.mmap2(1, BASE, 0x1000, "//anon")
            for chain in chains * (8000 // len(chains)):
                recording.sample(chain[0], time=1, callchain=[perf.CONTEXT_USER, *chain])
            recording.write(self.data)
            warning = re.search(r"about (\d+)% of the callchains .*--call-graph dwarf", self.warnings())
            self.assertAlmostEqual(warning and int(warning[1]), share, delta=5)

    def test_top_unwinds_live(self):
        self.compile(WORK.replace("60000000", "400000000"), "-O1", "-g", "-fomit-frame-pointer")
        self.record("true")
        rows = self.output("top", "-q", "--call-graph", "dwarf,2048,none", "--children", "--", "./app")
        self.assertGreater(float(re.search(r"([\d.]+)% +0.00% +app +\[\.\] middle", rows)[1]), 90)
