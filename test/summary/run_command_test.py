"""`perfhist run` on real programs, each with a planted cause."""
import json
import os
import shutil
import signal
import subprocess
import sys

from harness import CC, CXX, PERFHIST, run
from program_case import ProgramCase, needs

CPP = """#include <algorithm>
#include <vector>
__attribute__((noinline)) long dedupe(int n) {
  std::vector<int> seen;
  for (int i = 0; i < n; ++i)
    if (std::find(seen.begin(), seen.end(), i) == seen.end()) seen.push_back(i);
  return seen.size();
}
int main(int argc, char**) { return dedupe(60000 * argc) == 0; }
"""
RUST = """#[inline(never)]
fn dedupe(n: u64) -> usize {
    let mut seen = Vec::new();
    for i in 0..n { if !seen.contains(&i) { seen.push(i); } }
    seen.len()
}
fn main() { assert!(dedupe(60000 * std::env::args().count() as u64) > 0); }
"""
NODE = """function dedupe(n) {
  const seen = [];
  for (let i = 0; i < n; i++) if (!seen.includes("k" + i)) seen.push("k" + i);
}
for (let round = 0; round < 60; round++) dedupe(2000);
"""
PYTHON = """def dedupe(n):
    seen = []
    for i in range(n):
        if i not in seen:
            seen.append(i)
dedupe(12000)
"""
SLEEPER = """#include <unistd.h>
volatile long sink;
__attribute__((noinline)) void backoff(void) { usleep(40000); sink++; }
__attribute__((noinline)) void work(void) { for (long i = 0; i < 1000000; i++) sink++; }
int main(void) { for (int i = 0; i < 15; i++) { work(); backoff(); } }
"""
NEW_PYTHON = sys.executable if sys.version_info >= (3, 13) else shutil.which("python3.13")


class Run(ProgramCase):
    def setUp(self):
        super().setUp()
        self.record("true")  # This skips the test where perf cannot record.
        self.data.unlink()

    def first_lines(self, *command):
        return "\n".join(self.lines("run", "--", *command)[:15])

    def test_cpp(self):
        self.compile(CPP, "-O2", "-g", compiler=CXX[0], suffix="cpp")
        self.assertIn("dedupe at app.cpp:6", self.first_lines("./app"))

    @needs("rustc")
    def test_rust(self):
        self.compile(RUST, "-O", "-g", compiler="rustc", suffix="rs")
        self.assertIn("dedupe at app.rs:4", self.first_lines("./app"))

    @needs("node")
    def test_node(self):
        (self.folder / "app.js").write_text(NODE)
        self.assertRegex(self.first_lines("node", "app.js"), r"%  \S*dedupe")

    def test_python(self):
        if not NEW_PYTHON or run(NEW_PYTHON, "-V").returncode:  # A version manager has stubs.
            self.skipTest("Python 3.13 is not installed")
        (self.folder / "app.py").write_text(PYTHON)
        self.assertRegex(self.first_lines(NEW_PYTHON, "app.py"), r"%  \S*dedupe")

    def test_a_program_that_mostly_sleeps(self):
        self.compile(SLEEPER, "-O2", "-g")
        self.assertRegex(self.first_lines("./app"), r"waits for.*\n\n +\d+ ms  backoff at app.c:3\n.*nanosleep")

    @needs("make")
    def test_make(self):
        self.compile(CPP, "-O2", "-g", compiler=CXX[0], suffix="cpp", name="codegen")
        (self.folder / "unit.c").write_text("int f(void) { return 1; }\n")
        (self.folder / "Makefile").write_text(f"all: a b gen\na b:\n\t@{CC[0]} -c unit.c -o $@\ngen:\n\t@./codegen\n")
        self.assertRegex(self.first_lines("make", "-s", "-j2"), r"(?s)spent in: `codegen`.*dedupe")

    def test_a_running_process(self):
        self.compile(CPP, "-O2", "-g", compiler=CXX[0], suffix="cpp")
        with subprocess.Popen(["./app", *"abcdefghijklmnop"], cwd=self.folder) as app:
            try:
                self.assertIn("dedupe", self.output("run", "-p", str(app.pid), "--seconds", "1"))
                self.assertIsNone(app.poll())
            finally:
                app.kill()

    def test_the_program_keeps_its_streams_and_its_failure_is_told(self):
        done = run(PERFHIST, "run", "--", "sh", "-c", "cat; exit 7", cwd=self.folder, input="typed\n")
        self.assertEqual((done.returncode, done.stdout[:6]), (1, "typed\n"))
        self.assertRegex(done.stderr, "'sh' .* 7")

    def test_json_is_alone_on_standard_output(self):
        done = run(PERFHIST, "run", "--json", "--", "sh", "-c", "echo said; head -c 300M /dev/zero | cksum",
                   cwd=self.folder)
        self.assertIsInstance(json.loads(done.stdout), dict)
        self.assertIn("said\n", done.stderr)

    def test_the_recording_before_is_kept_and_a_refusal_replaces_nothing(self):
        self.output("run", "--", "true")
        first = self.data.read_bytes()
        self.assert_fails(1, "cannot run 'no-such-program'", "run", "--", "no-such-program")
        done = run(PERFHIST, "run", "--", "/bin/true", cwd=self.folder, env=os.environ | {"PATH": "/none"})
        self.assertIn("install", done.stderr)
        self.assertEqual([path.read_bytes() for path in self.folder.iterdir()], [first])
        self.output("run", "--", "true")
        self.assertEqual((self.folder / "perf.data.old").read_bytes(), first)

    def test_another_file_is_not_written_over(self):
        for name in "perf.data.old", "perf.data":
            (self.folder / name).write_text("notes of a whole day")
            self.assert_fails(2, name + " is no recording", "run", "--", "true")

    def test_a_command_that_deletes_the_recording_loses_nothing(self):
        self.assertIn("elapsed", self.output("run", "--", "sh", "-c", "rm perf.data.*; sleep 0.1"))

    def test_a_command_that_is_stopped_may_clean_up(self):
        self.output("run", "--seconds", "1", "--", "sh", "-c",
                    "trap 'sleep 1.5; touch clean; exit' TERM; while :; do sleep 0.1; done")
        self.assertTrue((self.folder / "clean").exists())

    def test_two_signals_at_once_leave_time_to_clean_up(self):
        self.output("run", "--", "sh", "-c", "trap 'sleep 3.5; touch clean; exit' TERM; kill $PPID; sleep 0.005; "
                    "kill $PPID; while :; do sleep 0.1; done")
        self.assertTrue((self.folder / "clean").exists())

    def test_a_script_sees_its_daemon_end(self):
        script = ("(sleep 0.05 & echo $! >pid); for i in $(seq 100); do kill -0 $(cat pid) || exit 0; sleep 0.05; done;"
                  "touch zombie; exit 9")
        self.output("run", "--", "sh", "-c", script)
        self.perfhist("compare", "--runs", "2", "--run", script, script)
        self.assertFalse((self.folder / "zombie").exists())

    def test_a_failure_is_seen_where_the_parent_ignores_sigchld(self):
        for words in ["run", "--", "sh", "-c", "exit 7"], ["compare", "--runs", "2", "--run", "true", "exit 7"]:
            done = run(PERFHIST, *words, cwd=self.folder, timeout=60,
                       preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, r"exit.* 7")

    def test_standard_output_by_another_name_is_not_replaced(self):
        self.assert_fails(2, "must name a file", "run", "-o", "-", "--", "true")
        run("sh", "-c", f"echo 'a 1' >in; ({PERFHIST} export -i in --to folded -o /dev/stdout; echo after) >log",
            cwd=self.folder)
        self.assertEqual((self.folder / "log").read_text(), "a 1\nafter\n")

    def test_of_a_process_that_never_runs_nothing_is_claimed(self):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stuck:
            self.assertIn("where it waited is unknown", self.output("run", "-p", str(stuck.pid), "--seconds", "1"))

    def test_report_with_no_file_points_here(self):
        self.assert_fails(1, "perfhist run -- COMMAND", "report")
