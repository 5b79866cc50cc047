"""Fresh recordings of every kind that perf makes, beside perf."""
import os
import re
import shutil
import signal
import subprocess
import time
import unittest
from collections import Counter
from pathlib import Path

from harness import CXX, PERFHIST, ROOT, output, run, temporary_folder

TOOLS = ROOT / "test/tools"
RECORD = ["perf", "record", "-q", "-N", "--no-bpf-event", "-F", "2000"]
FLAT = "--no-children", "-g", "none", "-n"
INLINING = r"""
#include <csignal>
volatile long sink;
static inline __attribute__((always_inline)) void innermost() { for (int i = 0; i < 1000; ++i) sink = sink + i; }
static inline __attribute__((always_inline)) void middle() { for (int i = 0; i < 100; ++i) innermost(); }
__attribute__((noinline)) void outer() { middle(); }
void handler(int) { outer(); sink = 0; }
int main() { std::signal(SIGUSR1, handler); for (int i = 0; i < 2000; ++i) std::raise(SIGUSR1); }
"""


def stacks_by_perf(recording, *flags):
    """{folded stack: period}, with ? for a frame that has no symbol."""
    stacks = Counter()
    script = output("perf", "script", "-i", recording, "-F", "period,ip,sym", *flags)
    for sample in script.strip().split("\n\n"):
        period, *lines = sample.splitlines()
        names = [line.split(maxsplit=1)[1].removesuffix(" (inlined)") for line in reversed(lines)]
        stacks[";".join(names).replace("[unknown]", "?")] += int(period)
    return stacks


def our_stacks(recording, *flags):
    stacks = Counter()
    for line in output(PERFHIST, "export", "--to", "folded", "-i", recording, *flags).splitlines():
        stack, period = line.rsplit(" ", 1)
        stacks[re.sub(r"(?<![^;])0x[0-9a-f]+(?![^;])", "?", stack)] += int(period)
    return stacks


class Recordings(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = temporary_folder(cls)
        if not shutil.which("perf") or run(*RECORD, "-e", "cpu-clock", "-o", cls.folder / "probe", "true").returncode:
            raise unittest.SkipTest("perf is not installed, or may not record here")
        os.environ.update(PERFHIST=str(PERFHIST), PERF_CONFIG=os.devnull)
        source = output(TOOLS / "make-service", "1", "10", "6")
        cls.service = [cls.build("service", source, "-O1", "-fno-inline"), "40000"]

    @classmethod
    def build(cls, name, source, *flags):
        output(*CXX, "-g", "-pthread", *flags, "-xc++", "-", "-o", cls.folder / name, input=source)
        return cls.folder / name

    def record(self, *flags, event="cpu-clock", command=None):
        path = self.folder / self.id()
        done = run(*RECORD, "-e", event, *flags, "-o", path, "--", *(command or self.service))
        if done.returncode:
            self.skipTest(f"perf may not record that here: {done.stderr}")
        return path

    def assert_agrees(self, path, *flags):
        # perf cuts a name short unless it is given the width.
        perf = self.folder / "wide-perf"
        perf.write_text('#!/bin/sh\nexec perf "$@" -w 0,0,40,200,400\n')
        perf.chmod(0o755)
        output(TOOLS / "parity", "report", "--stdio", "-i", path, *FLAT, *flags, env=os.environ | {"PERF": str(perf)})

    def test_compressed(self):
        self.assert_agrees(self.record("-z", "-g"))

    def test_directory(self):
        path = self.record("--threads", "-z")
        self.assert_agrees(path)
        self.assertIn("name the folder", run(PERFHIST, "report", "-i", path / "data").stderr)

    def test_whole_system(self):
        # Other programs of the system may run code that we name otherwise on purpose, as from a deleted file.
        self.assert_agrees(self.record("-a"), "-s", "comm,dso", "--comms", "swapper,perf,perf-exec,service")

    def test_pipe_from_a_path_and_from_standard_input(self):
        path = self.folder / "piped"
        path.write_bytes(subprocess.run([*RECORD, "-e", "cpu-clock", "-o", "-", *self.service],
                                        stdout=subprocess.PIPE, check=True).stdout)
        self.assert_agrees(path)
        piped = subprocess.run([PERFHIST, "report", "-i", "-"], input=path.read_bytes(), capture_output=True)
        self.assertEqual(piped.stdout.decode(), output(PERFHIST, "report", "-i", path))

    def test_group(self):
        path = self.record(event="{cpu-clock,task-clock}")
        self.assert_agrees(path)
        self.assert_agrees(path, "--no-group")
        self.assertIn("of events 'anon group { cpu-clock, task-clock }'", output(PERFHIST, "report", "-i", path))

    def test_leader_sampling(self):
        loop = ["sh", "-c", "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done"]
        self.assert_agrees(self.record(event="{cpu-clock,task-clock,page-faults}:S", command=loop), "--no-group")

    @unittest.skipUnless(shutil.which("node"), "node is not installed")
    def test_jit(self):
        script = "function spin(n) { let s = 0; while (n--) s += n % 7; return s; }" \
                 "for (let i = 0; i < 300; ++i) spin(1e6);"
        path = self.record(command=["node", "--perf-basic-prof", f"--logfile={os.devnull}", "--no-logfile-per-isolate",
                                    "-e", script])
        report = output(PERFHIST, "report", "-q", "-i", path)
        self.addCleanup(Path("/tmp/perf-%s.map" % re.search(r"\[JIT\] tid (\d+)", report)[1]).unlink)
        self.assertRegex(report.splitlines()[0], r"\[JIT\].*spin")
        self.assert_agrees(path, "-s", "comm,dso")

    def test_a_killed_recording_still_reports(self):
        path = self.folder / "killed"
        perf = subprocess.Popen([*RECORD, "-e", "cpu-clock", "-m", "4", "-o", path, self.service[0], "100000000"],
                                start_new_session=True)
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and not (path.exists() and path.stat().st_size > 50000):
            time.sleep(0.05)
        os.killpg(perf.pid, signal.SIGKILL)
        perf.wait()
        done = run(PERFHIST, "report", "-i", path)
        self.assertEqual(done.returncode, 1)
        self.assertIn("[.] checksum", done.stdout)
        self.assertIn("interrupted", done.stderr)

    def test_unwound_stacks(self):
        path = self.record("--call-graph", "dwarf,4096")
        theirs = stacks_by_perf(path, "--no-inline")
        self.assertGreaterEqual((theirs & our_stacks(path, "--no-inline")).total(), 0.99 * theirs.total())

    def test_inlined_frames_below_a_signal_handler(self):
        path = self.record("--call-graph", "dwarf", command=[self.build("inlining", INLINING, "-O1")])
        [(stack, _)] = our_stacks(path).most_common(1)
        self.assertRegex(stack, r"^_start;.*;main;.*raise.*;handler;outer;middle;innermost$")
        # addr2line, which perf asks, may give the innermost function its caller's name.
        self.assertRegex(stacks_by_perf(path).most_common(1)[0][0], r";handler;outer;middle;\w+$")
        self.assertTrue(our_stacks(path, "--no-inline").most_common(1)[0][0].endswith(";handler;outer"))
        stored = self.folder / "stored.pb.gz"
        output(PERFHIST, "export", "-i", path, "--to", "pprof", "-o", stored)
        reports = [output(PERFHIST, "report", "-q", "-s", "sym", "-n", "-i", file) for file in (path, stored)]
        self.assertEqual(*reports)
        self.assertRegex(reports[0], r" 0\.00% +0 +\[\.\] innermost \(inlined\)")

    def test_the_text_of_perf_script_gives_the_same_report(self):
        path, text = self.record("-g"), self.folder / "script.txt"
        for fields in [], ["-F", "+pid"], ["-F", "comm,tid,period,event,ip,sym"], ["--ns", "--header"], \
                ["-F", "comm,tid,period,ip,sym,dso"], ["-F", "comm,period,ip,sym"], ["-F", "+misc"], \
                ["--show-task-events"], ["-G"], ["-G", "-F", "comm,tid,period,ip,sym,dso"], \
                ["-G", "-F", "comm,period,event,ip,sym"], ["-F", "+srcline", "--max-stack", "2"]:
            text.write_text(output("perf", "script", "-i", path, *fields))
            rows = [[row for row in output(PERFHIST, "report", "-q", "-s", "comm,sym", "--show-total-period", *FLAT,
                                           "-t", "|", "-i", file).replace(" ", "").splitlines()
                     if re.search(r"checksum|step_", row)] for file in (path, text)]
            self.assertGreater(len(rows[0]), 5)
            self.assertEqual(*rows, fields)
        nr_samples = len(output("perf", "script", "-i", path, "-F", "tid").split())
        for fields in "ip,sym", "ip,sym,dso", "comm,tid,event,ip,sym", "comm,pid,ip,sym,dso", "comm,event,ip,sym":
            # With rounds perf does not sort by time, and so may lack names. The count still holds.
            for chains in [], ["-G"], ["--show-round-events"]:
                empty_round = "PERF_RECORD_FINISHED_ROUND\n" * ("--show-round-events" in chains)
                text.write_text(empty_round + output("perf", "script", "-i", path, "-F", fields, *chains))
                self.assertIn(f"(approx.): {nr_samples}\n", output(PERFHIST, "report", "-i", text), [fields, chains])

    def test_any_number_of_threads_gives_the_same_output(self):
        for flags in ["-g"], ["--call-graph", "dwarf,4096"]:
            path = self.record(*flags)
            done = [run(PERFHIST, "report", "-i", path, "--jobs", jobs) for jobs in ("1", "2", "7")]
            self.assertIn("checksum", done[0].stdout)
            self.assertEqual(len({(one.returncode, one.stdout, one.stderr) for one in done}), 1)
