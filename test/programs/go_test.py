"""Go programs, with and without their symbols. $PERFHIST_GO names another compiler."""
import os
import platform
import re
import unittest

from program_case import ProgramCase, needs

GO = os.environ.get("PERFHIST_GO", "go")
SOURCE = """package main

import "sort"

var sink int

func mix(x int) int { return x*31 + x>>3 }

func step(x int) int { return mix(x) ^ 5 }

//go:noinline
func work(n int) {
    for i := 0; i < n; i++ {
        sink += step(i)
    }
}

func main() {
    work(100000000)
    items := make([]int, 200000)
    for i := range items {
        items[i] = mix(i) % 1000
    }
    sort.Ints(items)
}
"""
SWITCHING = """package main

import "time"

var sink int64

func aligned(n int)

//go:noinline
func load(p *int) int { return *p }

//go:noinline
func spin() {
    for i := 0; i < 20000000; i++ {
        sink++
    }
}

func main() {
    defer func() { recover(); spin() }()
    aligned(100000000)
    for i := 0; i < 1000000; i++ {
        sink += time.Now().UnixNano()
    }
    load(nil)
}
"""
ALIGNED = """TEXT ·aligned(SB), 0, $64-8
    MOVQ n+0(FP), AX
    MOVQ SP, BX
    SUBQ $64, SP
    ANDQ $~63, SP
again:
    DECQ AX
    JNE again
    MOVQ BX, SP
    RET
"""


@needs(GO)
class Go(ProgramCase):
    def build(self, *flags, cgo=False):
        (self.folder / "main.go").write_text(SOURCE)
        (self.folder / "c.go").write_text("package main\n" + 'import "C"\n' * cgo)
        environment = {"CGO_ENABLED": str(int(cgo)), "CC": "cc", "GOFLAGS": ""}
        self.tool(GO, "build", "-o", "app", *flags, "main.go", "c.go", env=os.environ | environment)
        return self.folder / "app"

    def stripped(self):
        """The flags to read a recording with a stripped copy of the program."""
        copy = self.folder / f"root{self.folder}/app"
        copy.parent.mkdir(parents=True, exist_ok=True)
        self.tool("strip", "app", "-o", copy)
        return "--symfs", self.folder / "root"

    def check_places(self, app):
        """Every fourth byte of `work` has the frames that LLVM finds in the DWARF."""
        start, size = (int(number, 16) for number in re.search(r"(\w+) (\w+) [tT] main.work\n",
                                                               self.tool("nm", "-S", app)).groups())
        segment = re.search(r"LOAD +(\w+) (\w+) \w+ \w+ \w+ R E", self.tool("readelf", "-lW", app))
        addresses = range(start, start + size, 4)
        self.sample_at(app, *(address - int(segment[2], 16) + int(segment[1], 16) for address in addresses))
        expected = {}
        for place in self.tool("llvm-symbolizer-19", "-e", app, *map(hex, addresses)).strip().split("\n\n"):
            lines = place.split("\n")
            path = ";".join(f"{name} main.go:{line.split(':')[1]}" for name, line in zip(lines[-2::-2], lines[::-2]))
            expected[path] = expected.get(path, 0) + 1
        self.assertIn("main.work main.go:14;main.step main.go:9;main.mix main.go:7", expected)
        self.assertEqual(self.paths("--inline", "--lines", *self.stripped()), expected)

    @needs("llvm-symbolizer-19")
    def test_a_stripped_binary_has_the_lines_and_inlined_frames_of_the_dwarf(self):
        self.check_places(self.build())
        if "PERFHIST_GO" not in os.environ:
            return  # Each of the other modes compiles Go's runtime again.
        self.check_places(self.build("-buildmode=pie"))
        self.check_places(self.build("-ldflags=-linkmode=external", cgo=True))
        self.check_places(self.build("-buildmode=pie", "-ldflags=-linkmode=external", cgo=True))

    def test_stripping_changes_no_report(self):
        self.build()
        for mode in "fp", "dwarf,2048":
            self.record("--call-graph", mode, "./app")
            for flags in ["--inline"], ["-s", "sym,srcline,srcfunc"], ["-g", "srcline"]:
                self.assertEqual(self.output("report", "-d", "app", *flags),
                                 self.output("report", "-d", "app", *flags, *self.stripped()))
        self.assertGreater(self.share(self.paths(*self.stripped()), r"^runtime.goexit;runtime.main;main.main"), 0.8)

    @unittest.skipUnless(platform.machine() == "x86_64", "the program has x86-64 assembly")
    def test_a_stack_goes_on_where_the_stack_pointer_was_written_or_counts_as_cut(self):
        for name, text in ("main.go", SWITCHING), ("aligned.s", ALIGNED), ("go.mod", "module app\n"):
            (self.folder / name).write_text(text)
        self.tool(GO, "build", env=os.environ | {"CGO_ENABLED": "0", "GOFLAGS": "-buildvcs=false"})
        self.record("-c", "250000", "--call-graph", "dwarf,2048", "./app")
        paths = {path.replace(".abi0", ""): period // 250000 for path, period in self.paths().items()}
        self.assertEqual({path for path in paths if path.endswith("main.aligned")},
                         {"runtime.goexit;runtime.main;main.main;main.aligned"})
        self.assertRegex(" ".join(path for path in paths if path.endswith("main.spin")),
                         r"^runtime.goexit;runtime.main;main.main;main.load;runtime.sigpanic;\S*$")
        for path in paths:
            self.assertNotRegex(path, r"(?<!time.Now)(?<!time.runtimeNow);time.now")
        cut = sum(count for path, count in paths.items() if path.startswith("time.now"))
        warned = int(re.search(r"(\d+) of \d+ stacks are cut where the code switched", self.warnings())[1])
        whole = sum(count for path, count in paths.items() if path.startswith("runtime.goexit"))
        self.assertTrue(0 < cut <= warned <= sum(paths.values()) - whole, (cut, warned, whole))
