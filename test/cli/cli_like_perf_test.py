"""Flags that choose columns and layout, against perf on a real recording."""

import shutil
import unittest

from harness import CC, ROOT, output, run, temporary_folder

WORKLOAD = """
static volatile long sink;
void spin(long n) { while (n--) sink = sink + 1; }
void parse(void) { spin(20000); for (int i = 0; i < 10000; i++) sink = sink + 1; }
void draw(void) { spin(10000); }
int main(void) { for (int i = 0; i < 2000; i++) { parse(); draw(); } return 0; }
"""


class LikePerf(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        if not shutil.which("perf"):
            raise unittest.SkipTest("perf is not installed")
        folder = temporary_folder(cls)
        cls.recording = folder / "perf.data"
        output(*CC, "-O0", "-fno-sanitize=all", "-xc", "-", "-o", folder / "work", input=WORKLOAD)
        done = run("perf", "record", "-N", "-e", "cpu-clock:u", "-g", "--sample-cpu", "-o", cls.recording,
                   folder / "work")
        if done.returncode:
            raise unittest.SkipTest(f"perf cannot record here: {done.stderr}")

    def test_every_entry_agrees(self):
        for flags in [
            "-g none -s comm,dso -t , -n",
            "-g none -s dso -q --show-cpu-utilization --show-total-period",
            "-g none --no-children -F sample,dso -s comm",
            "-g none --no-children -s pid,cpu,time --time-quantum 20ms",
            "-g none --no-children -s comm -p ^parse",
            "-g none --no-children -s comm -p ^parse -x",
            "--no-children -s symbol --percent-limit 5",
            "--no-children -g graph,5,count,caller --percent-limit 5",
            "--no-children -g flat,period --percent-limit 5",
            "--hierarchy -g none --percent-limit 5 -n",
            "--hierarchy -s {comm,pid},dso,sym -g graph,5,callee --percent-limit 5",
            "-g none --no-children -n -s dso --time 25%/2,25%/4",
            "-g none --no-children -n -s comm,dso -d work --percentage relative",
        ]:
            with self.subTest(flags):
                output(ROOT / "test/tools/parity", "report", "-i", self.recording, "--stdio", *flags.split())
