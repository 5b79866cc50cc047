"""Recordings of programs that clock themselves."""
import os
import re
import shutil
import socket
import subprocess
import sys
import time

from harness import FULL, ROOT, output, run
from program_case import ProgramCase, needs

MS = 10**6
WALL = ["--switch-events", "-e", "context-switches/period=1/", "-m", "2048"]

TILES = r"""#include <perfhist/perfhist.h>
#include <stdio.h>
#include <stdlib.h>
static int put(void* ctx, const void* bytes, size_t size) { return fwrite(bytes, 1, size, ctx) != size; }
int main(int argc, char** argv) {
  struct ph_evlist* evlist;
  struct ph_evlist_opts logged = {.sz = sizeof logged, .flags = PH_EVLIST_TIME_LOG};
  struct ph_read_opts how = {.sz = sizeof how, .flags = atoi(argv[2]) ? PH_READ_WALL : 0};
  if (ph_evlist__new(&logged, &evlist) || ph_evlist__read(evlist, argv[1], &how)) return 1;
  for (int at = 3; at + 1 < argc; at++) {
    struct ph_filter window = {.sz = sizeof window, .min = atoll(argv[at]), .max = atoll(argv[at + 1]) - 1,
                               .kind = PH_FILTER_WINDOW};
    struct ph_view_opts view = {.sz = sizeof view, .filters = &window, .nr_filters = 1};
    struct ph_write_opts opts = {.sz = sizeof opts, .format = "text", .view = &view, .flags = PH_WRITE_NR_SAMPLES};
    if (ph_evlist__write(evlist, put, stdout, &opts)) return 1;
  }
  ph_evlist__delete(evlist);
}
"""

CHAIN = """import os, socket, time
def child(name, seconds, then):
    if not os.fork():
        with open("/proc/self/comm", "w") as comm:
            comm.write(name)
        time.sleep(seconds)
        then()
        os._exit(0)
server = socket.create_server(("127.0.0.1", 0))
client = socket.create_connection(server.getsockname())
child("by_socket", 0.3, lambda: server.accept()[0].send(b"x"))
client.recv(1)
os.wait()
out, into = os.pipe()
child("by_pipe", 0.2, lambda: os.write(into, b"x"))
os.read(out, 1)
os.wait()
child("by_wait", 0.1, lambda: None)
os.wait()
"""

TURNS = """#include <sys/prctl.h>
#include <unistd.h>
int main(void) {
  int there[2], back[2];
  char byte;
  if (pipe(there) || pipe(back)) return 1;
  const int is_first = fork() != 0;
  prctl(PR_SET_NAME, is_first ? "ping" : "pong");
  for (int turn = 0; turn < 50; turn++) {
    if (!is_first && read(there[0], &byte, 1) != 1) return 1;
    usleep(2000);
    if (write(is_first ? there[1] : back[1], "x", 1) != 1 || (is_first && read(back[0], &byte, 1) != 1)) return 1;
  }
}
"""


class RealCase(ProgramCase):
    def stalled_time(self, recording, comm):
        """How long a thread was on a CPU and got no sample, as when the host pauses a virtual machine.

        Nothing tells which function had that time. Samples are due at least each 0.5 ms.
        """
        script = output("perf", "script", "-G", "--ns", "--show-switch-events", "-F", "comm,time,event", "-i",
                        self.folder / recording)
        events = re.findall(rf"^ *{comm} +(\d+\.\d+): +(.*)", script, re.MULTILINE)
        self.assertTrue(events)
        gaps = ((float(end) - float(start)) * 1e9 for (start, event), (end, _) in zip(events, events[1:])
                if not event.startswith("PERF_RECORD_SWITCH OUT"))
        stalled = sum(gap for gap in gaps if gap > 2 * MS)
        if stalled > 100 * MS:
            self.skipTest(f"the machine stalled for {stalled / MS:.0f} ms, which would hide an error")
        return stalled

    def assert_first_spike(self, function, start, end, stalled, *flags):
        spike = self.json("timeline", *flags)["spikes"][0]
        self.assertEqual(spike["function"], function)
        self.assertAlmostEqual(spike["start"], start * 1e9, delta=20 * MS + stalled)
        self.assertAlmostEqual(spike["end"], end * 1e9, delta=20 * MS + stalled)


@needs("perf")
class Waits(RealCase):
    def test_wall_time_and_the_spike_are_those_that_the_program_clocked(self):
        done = run(ROOT / "test/tools/record-waits", self.folder)
        if done.returncode:
            self.skipTest(f"perf cannot record switches here: {done.stderr}")
        for name in "switches", "sched", "bare":
            truth = (self.folder / f"{name}.truth").read_text()
            clocked = {function: float(ms) * MS for function, ms in re.findall(r"worker (\w+) (\S+)", truth)}
            stalled = self.stalled_time(f"{name}.data", "worker")
            paths = self.paths("--wall", "-i", f"{name}.data", "-c", "worker")
            # The thread also waits to be told that the lock is taken, which it does not clock.
            self.assertGreater(sum(paths.values()), 0.995 * sum(clocked.values()))
            if name == "bare":
                self.assertGreater(paths["[blocked, no stack]"], clocked["nap"] * 0.9)
            else:
                found = {function: sum(own for path, own in paths.items() if function in path.split(";"))
                         for function in clocked}
                # Each function may be off by 2%, and all of them together by the stalls.
                excess = sum(max(0, abs(found[function] - own) - 0.02 * own) for function, own in clocked.items())
                self.assertLessEqual(excess, stalled, f"{name}: {found} for {clocked}")
                selves = self.periods("sym", "--wall", "--waits-in-callers", "--state", "blocked", "-i", f"{name}.data")
                self.assertGreater(selves["nap"], 0.8 * 800 * MS)
            if FULL:  # Whatever else the machine runs makes spikes of its own.
                start, end = map(float, re.findall(r"\d+\.\d{6}", truth))
                self.assert_first_spike("rebuild_index", start, end, stalled, "-i", f"{name}.data")

        whole = self.json("timeline", "-i", "sched.data")
        cuts = [0, whole["start"] + 700 * MS, whole["start"] + 1234567891, 2**63 - 1]
        for flags in [], ["--wall"]:
            ranges = [",".join(f"{at // 10**9}.{at % 10**9:09}" for at in (start, end - 1))
                      for start, end in zip(cuts, cuts[1:])]
            reread = "".join(self.output("report", "-n", "-i", "sched.data", "--time", each, *flags) for each in ranges)
            self.assertEqual(self.run_host(TILES, "sched.data", str(len(flags)), *map(str, cuts)), reread.splitlines())


@needs("perf")
class Wakeups(RealCase):
    event = "cpu-clock"

    def test_the_critical_path_crosses_forks_pipes_and_sockets(self):
        (self.folder / "chain.py").write_text(CHAIN)
        self.record("-g", *WALL, "-e", "sched:sched_waking", sys.executable, "-S", "chain.py")
        found = self.periods("comm,sym", "--critical-path", "--state", "blocked")
        if not any("[timer]" in key for key in found):
            self.skipTest("the kernel's functions have no names here")
        for name, slept in ("by_socket", 300), ("by_pipe", 200), ("by_wait", 100):
            self.assertAlmostEqual(found.get(f"{name} [timer]", 0), slept * MS, delta=0.3 * slept * MS, msg=found)

    def test_waits_and_wakers_are_those_of_perf_sched(self):
        """Two processes on one CPU hand a byte back and forth."""
        self.compile(TURNS, name="turns")
        cpu = str(min(os.sched_getaffinity(0)))
        if run("perf", "sched", "record", "-q", "-N", "-o", self.data, "taskset", "-c", cpu,
               "./turns", cwd=self.folder).returncode:
            self.skipTest("perf cannot record the scheduler here")
        text = output("perf", "sched", "timehist", "-w", "-i", self.data)
        ids = dict(re.findall(r"(ping|pong)\[(\d+)", text))
        for name, other in ("ping", "pong"), ("pong", "ping"):
            rows = re.findall(rf"\] +\S+\[{ids[name]}\] +([\d.]+) +([\d.]+) +[\d.]+", text)[1:]
            waited, for_cpu = (sum(float(row[column]) for row in rows) * MS for column in (0, 1))
            found = self.periods("state", "--wall", "--tid", ids[name])
            # perf cuts each figure to microseconds, and its first row has no wait.
            self.assertAlmostEqual(found["blocked"] + found["preempted"], waited, delta=0.03 * waited + MS)
            self.assertLessEqual(found["blocked"], waited - for_cpu + 0.03 * waited + MS)
            woken = self.json("report", "--wall", "--no-children", "--tid", ids[name], "--state", "blocked",
                              "--label", f"waker={ids[other]}", "-s", "state")["events"][0]["entries"][0]["samples"]
            self.assertAlmostEqual(woken, len(re.findall(rf"\[{ids[other]}\] +awakened: \S+\[{ids[name]}\]", text)),
                                   delta=2)


if FULL:
    @needs("perf", "redis-server", "redis-benchmark")
    class Redis(RealCase):
        event = "cpu-clock"

        def ask(self, command):
            with socket.socket(socket.AF_UNIX) as server:
                server.connect(str(self.folder / "socket"))
                server.sendall(command + b"\r\n")
                return server.recv(100)

        def start(self, *words):
            process = subprocess.Popen(words, cwd=self.folder, stdout=subprocess.DEVNULL)
            self.addCleanup(process.wait)
            self.addCleanup(process.kill)
            time.sleep(0.5)
            return process

        def test_one_slow_command_among_many_fast_ones(self):
            server = self.start(shutil.which("redis-server"), "--port", "0", "--unixsocket", "socket", "--save", "",
                                "--enable-debug-command", "yes")
            self.ask(b"debug populate 500000")
            self.start("redis-benchmark", "-s", "socket", "-t", "get,set", "-l", "-q", "-c", "8")
            recorder = self.start("perf", "record", "-q", "-N", "-k", "mono", "--call-graph", "dwarf,4096", "-e",
                                  self.event, *WALL, "-p", str(server.pid), "--", "sleep", "3")
            time.sleep(1)
            start = time.monotonic()
            self.ask(b"keys *none*")
            end = time.monotonic()
            self.assertEqual(recorder.wait(), 0)
            stalled = self.stalled_time("perf.data", "redis-server")
            for flags in [], ["-e", "cpu-clock"]:
                self.assert_first_spike("keysCommand", start, end, stalled, *flags)
