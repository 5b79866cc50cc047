"""The text of `perf script`, with each field that perf offers, gives the figures of its perf.data."""
import collections
import os
import random
import re

from harness import run
from program_case import ProgramCase

SOURCE = """#include <sys/mman.h>
static volatile unsigned long sink;
void add(void) { for (int i = 0; i < 3000000; i++) sink += i; }
void face(void) { for (int i = 0; i < 3000000; i++) sink ^= i; add(); }
int main(void) { for (int i = 0; i < 4; i++) face(), *(char*)mmap(0, 4096, 3, 0x22, -1, 0) = 1; }
"""
BASE = "comm,tid,time,period,event,ip,sym,dso".split(",")
EVERYTHING = ["-k", "mono", "--sample-cpu", "-d", "-W", "--phys-data", "--data-page-size", "--code-page-size", "-I",
              "--user-regs=ax,sp"]
SHOWN = [f"--show-{kind}-events" for kind in ("task", "mmap", "round", "lost", "namespace", "switch")]


class Fields(ProgramCase):
    def figures(self, path):
        """The period of each path, as far as it lies in the program. perf knows the others' names differently."""
        figures = collections.Counter()
        for stack, period in self.paths("-q", "-i", path).items():
            names = [name if name in ("main", "face", "add") else "?" for name in stack.split(";")]
            figures[re.sub(r"\?[;?]*", "?", ";".join(names))] += period
        return figures

    def check(self, *record_flags):
        self.compile(SOURCE, "-O0", "-g")
        # With rounds perf does not sort by time, so a program that changed its CPU would lose names in the text.
        self.record(*record_flags, "taskset", "-c", str(min(os.sched_getaffinity(0))), "./app")
        expected = self.figures("perf.data")
        offered = re.search(r"Fields: ([\w,-]+)", run("perf", "script", "-F", "?").stderr)[1].split(",")

        def agrees(fields, *flags):
            done = run("perf", "script", "--no-inline", "-i", self.data, "-F", ",".join(fields), *flags)
            if done.returncode:
                return False  # This recording cannot give the field.
            (self.folder / "script.txt").write_text(done.stdout)
            with self.subTest(fields=",".join(fields), text=done.stdout[-600:]):
                self.assertEqual(self.figures("script.txt"), expected)
            return True

        usable = [field for field in offered if field not in BASE and agrees([*BASE, field])]
        self.assertGreater(len(usable), 10)
        self.assertTrue(agrees(BASE, "--header", *SHOWN))
        self.assertTrue(agrees(BASE + usable))
        if self.event.startswith("cpu-clock"):
            for extra in "", "comm", "tid", "pid,tid", "addr", "cpu", "comm,misc", "comm,tid", "tid,cpu,misc":
                self.assertTrue(agrees([*filter(None, extra.split(",")), "period", "ip", "sym", "dso"]))
        dice = random.Random(1)
        for _ in range(12):
            dropped = dice.choice([[], ["dso"], ["tid"], ["time"], ["event"], ["comm"]])
            agrees([field for field in BASE if field not in dropped] + dice.sample(usable, 4))

    def test_samples(self):
        self.check("-F", "999", *EVERYTHING)

    def test_samples_with_callchains(self):
        self.check("-F", "999", "-g", *EVERYTHING)

    def test_tracepoints(self):
        self.event = "syscalls:sys_exit_mmap"
        self.check("-k", "mono")

    def test_tracepoints_with_callchains(self):
        self.event = "syscalls:sys_enter_mmap"
        self.check("-k", "mono", "-g")
