"""`top` on running processes. A test waits for what it expects, for as many refreshes as that takes."""

import fcntl
import os
import shutil
import signal
import subprocess
import sys
import time
import unittest
from itertools import islice
from pathlib import Path
from subprocess import PIPE

from harness import BUILD, CC, PERFHIST, output, run, temporary_folder
from refreshes import entries, figures, refreshes_in
from tmux import TMUX, Terminal

HERE = Path(__file__).parent
PATIENCE = 400
NOBODY = 65534


class LiveCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = temporary_folder(cls)
        for name, flags in (("workload", ["-pthread", "-ldl"]), ("plugin.so", ["-shared", "-fPIC"]),
                            ("can_sample", [])):
            output(CC[0], "-O0", HERE / Path(name).with_suffix(".c"), "-o", cls.folder / name, *flags)

    def can_sample(self, *words, **options):
        return run(self.folder / "can_sample", *words, **options).returncode == 0

    def start(self, *command, **options):
        process = subprocess.Popen(command, cwd=self.folder, text=True, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start_workload(self):
        workload = self.start("./workload", stdin=PIPE, stderr=PIPE)
        workload.stderr.readline()
        return workload


class TopCase(LiveCase):
    def setUp(self):
        if not self.can_sample():
            self.skipTest("perf_event_open is refused")

    def start_top(self, *words, delay="0.05"):
        self.top = self.start(PERFHIST, "top", "-q", "--json", "-d", delay, *map(str, words), stdin=PIPE,
                              stdout=PIPE)
        self.refreshes = refreshes_in(self.top.stdout)

    def wait_until(self, holds):
        refresh = None
        for refresh in islice(self.refreshes, PATIENCE):
            if holds(refresh):
                return refresh
        self.fail(f"it never came; the last refresh was {refresh}")

    def wait_for_leader(self, name):
        return self.wait_until(lambda refresh: [symbol for symbol, _ in figures(refresh)[:1]] == [name])

    def order(self, process, letter):
        process.stdin.write(letter)
        process.stdin.flush()


class Live(TopCase):
    def test_sampling_goes_on_while_the_display_is_busy(self):
        """A pipe that nobody reads stalls the display, for as long as would fill the kernel's buffers."""
        top = self.start(PERFHIST, "top", "--json", "-q", "-g", "-F", "10000", "-d", "0.01", "-p",
                         str(self.start_workload().pid), stdout=PIPE)
        time.sleep(4)
        refreshes = list(islice(refreshes_in(top.stdout), 200))
        self.assertGreater(max(refresh["events"][0]["samples"] for refresh in refreshes if refresh["events"]), 1000)
        self.assertEqual(refreshes[-1]["overrun_records"], 0)

    @unittest.skipUnless(TMUX, "tmux is not installed")
    def test_a_held_key_loses_no_samples(self):
        terminal = Terminal(self.folder, [PERFHIST, "top", "-g", "-d", "0.2", "-p", self.start_workload().pid])
        self.addCleanup(terminal.close)
        terminal.wait("Samples: ")
        terminal.press(*["Enter", "c", "c"] * 100, "H")
        self.assertIn("lost: 0.", terminal.wait(lambda lines: "Symbol" not in lines[1])[-1])

    def test_a_build_that_overwrote_another_has_its_own_names(self):
        builds = BUILD / "test/live/builds/same"
        script = 'for build in alpha omega; do cp "$0/$build" "$1"; "$1" 1500 >/dev/null; done'
        self.start_top("-z", "--", "sh", "-c", script, builds, self.folder / "app", delay="0.7")
        self.wait_for_leader("alpha")
        self.wait_for_leader("omega")

    def test_a_process_in_a_mount_namespace_is_named_from_its_own_file(self):
        if run("unshare", "-rm", "true").returncode:
            self.skipTest("user namespaces are refused")
        builds = BUILD / "test/live/builds/none"
        script = 'mount --bind "$0/alpha" "$0/omega" && exec "$0/omega" 60000'
        process = self.start("unshare", "-rm", "sh", "-c", script, builds, stdout=PIPE)
        process.stdout.readline()
        self.start_top("-p", process.pid)
        self.wait_for_leader("alpha")

    def test_a_new_hot_function_takes_the_lead_while_the_old_one_fades(self):
        workload = self.start_workload()
        self.start_top("-p", workload.pid)
        self.wait_until(lambda refresh: dict(figures(refresh, "samples")).get("first", 0) > 200)
        self.order(workload, "s")
        before = dict(figures(self.wait_for_leader("second")))["first"]
        after = dict(figures(next(self.refreshes)))["first"]
        self.assertAlmostEqual(after / before, 7 / 8, places=2)

    def test_zero_forgets_at_once(self):
        workload = self.start_workload()
        self.start_top("-z", "-p", workload.pid)
        self.wait_for_leader("first")
        self.order(workload, "s")
        self.wait_for_leader("second")
        self.assertNotIn("first", dict(figures(next(self.refreshes))))

    def follow_new_work(self, orders_go_to):
        self.wait_for_leader("first")
        for letter, function in (("t", "in_thread"), ("c", "in_child")):
            self.order(orders_go_to, letter)
            self.wait_for_leader(function)
        self.order(orders_go_to, "p")
        self.wait_until(lambda refresh: "in_plugin" in dict(figures(refresh)))
        orders_go_to.stdin.close()
        self.assertTrue(list(self.refreshes))
        self.assertEqual(self.top.wait(), 0)

    def test_follows_threads_children_and_libraries_of_a_process_to_its_end(self):
        workload = self.start_workload()
        self.start_top("-z", "-p", workload.pid)
        self.follow_new_work(workload)

    def test_follows_threads_children_and_libraries_of_a_command_to_its_end(self):
        self.start_top("-z", "--", "./workload")
        self.follow_new_work(self.top)

    def test_several_processes_with_callchains(self):
        pids = {self.start_workload().pid for _ in range(2)}
        self.start_top("-g", "-s", "tgid,comm,symbol", "-p", ",".join(map(str, pids)))
        self.wait_until(lambda refresh: {(pid, "workload") for pid in pids} == {
            (entry["keys"]["tgid"]["id"], entry["keys"]["comm"]) for entry in entries(refresh)
            if entry["keys"]["symbol"]["name"] == "first_then_second" and entry["children"]["percent"] > 10})

    def test_all_cpus(self):
        if not self.can_sample("all"):
            self.skipTest("sampling all CPUs is refused")
        self.start_workload()
        self.start_top("-a", "-s", "comm,symbol")
        self.wait_until(lambda refresh: {"comm": "workload", "symbol": {"name": "first", "mode": "user"}} in
                        [entry["keys"] for entry in entries(refresh)])

    def test_a_program_that_is_overwritten_before_top_sees_it_gets_no_other_name(self):
        builds, app = BUILD / "test/live/builds/sha1", self.folder / "app"
        for copy in shutil.copy, shutil.copy2:  # The second sets the file's time back.
            shutil.copy(builds / "alpha", app)
            shell = self.start("sh", stdin=PIPE, stdout=PIPE)
            self.start_top("-s", "dso,symbol", "-p", shell.pid)
            next(self.refreshes)
            self.top.send_signal(signal.SIGSTOP)
            self.order(shell, "./app 100 >/dev/null; echo\n")
            shell.stdout.readline()
            copy(builds / "omega", app)
            time.sleep(0.3)
            self.top.send_signal(signal.SIGCONT)
            refresh = self.wait_until(lambda refresh: any(row["keys"]["dso"] == "app" for row in entries(refresh)))
            self.assertNotIn("omega", [row["keys"]["symbol"]["name"] for row in entries(refresh)])

    def test_a_running_program_that_ends_and_is_replaced_as_top_attaches_gets_no_other_name(self):
        if not self.can_sample("all"):
            self.skipTest("sampling all CPUs is refused")
        builds, app, gate = BUILD / "test/live/builds/none", self.folder / "attached", self.folder / "gate"
        shutil.copy(builds / "alpha", app)
        process = self.start(app, "60000", stdout=PIPE)
        process.stdout.readline()
        # top starts its command between reading /proc and opening the files. A lease holds it there.
        self.addCleanup(signal.signal, signal.SIGIO, signal.signal(signal.SIGIO, signal.SIG_IGN))
        with open(shutil.copy(shutil.which("sleep"), gate), "rb") as lease:
            try:
                fcntl.fcntl(lease, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            except OSError:
                self.skipTest("the file system gives no leases")
            self.start_top("-s", "dso,symbol", "-a", "--", gate, "1")
            while fcntl.fcntl(lease, fcntl.F_GETLEASE) == fcntl.F_WRLCK and self.top.poll() is None:
                time.sleep(0.01)
            time.sleep(0.3)
            process.kill()
            process.wait()
            os.replace(shutil.copy(builds / "omega", self.folder / "next"), app)
        refresh = self.wait_until(lambda refresh: any(row["keys"]["dso"] == app.name for row in entries(refresh)))
        # Another test may be running an omega of its own.
        self.assertNotIn("omega", [row["keys"]["symbol"]["name"] for row in entries(refresh)
                                   if row["keys"]["dso"] == app.name])

    def test_a_library_that_is_overwritten_and_loaded_again_gets_no_other_name(self):
        self.assert_no_name_of_the_next_library("shutil.copy2(NEW, 'library.so')")

    def assert_no_name_of_a_library_with_the_same_inode(self, *wrapper):
        # Deleting the new file hides its ctime, so only its generation or birth tells it from the old one.
        self.assert_no_name_of_the_next_library("os.remove('library.so'); shutil.copy2(NEW, 'library.so')",
                                                "os.remove('library.so')", wrapper)

    def test_a_library_whose_inode_is_used_again_gets_no_other_name(self):
        self.assert_no_name_of_a_library_with_the_same_inode()

    def test_a_library_in_an_overlay_which_tells_no_generation_gets_no_other_name(self):
        in_overlay = ["unshare", "-rm", "sh", "-c", 'mkdir -p lower upper work root && mount -t overlay overlay '
                      '-o lowerdir=lower,upperdir=upper,workdir=work root && cd root && exec "$@"', "sh"]
        if run(*in_overlay, "true", cwd=self.folder).returncode != 0:
            self.skipTest("it needs to mount an overlay in a user namespace")
        self.assert_no_name_of_a_library_with_the_same_inode(*in_overlay)

    def assert_no_name_of_the_next_library(self, deploy, after_loading="", wrapper=()):
        """A host runs one library, and loads the next in its place before top has seen the first."""
        for name in "old", "new":
            source = f"void {name}_work(void) {{ for (volatile int i = 0; i < 100000000; i++) {{}} }}"
            output(CC[0], "-shared", "-fPIC", "-xc", "-", "-o", self.folder / f"{name}.so", input=source)
        host = self.start(*wrapper, sys.executable, "-uc", "import sys\nfor line in sys.stdin: exec(line); print()",
                          stdin=PIPE, stdout=PIPE)

        def execute(line):
            self.order(host, line + "\n")
            self.assertEqual(host.stdout.readline(), "\n")

        execute(f"import _ctypes, ctypes, os, shutil; NEW = {str(self.folder / 'new.so')!r}")
        execute(f"shutil.copy({str(self.folder / 'old.so')!r}, 'library.so')")
        self.start_top("-s", "dso,symbol", "-p", host.pid)
        next(self.refreshes)
        self.top.send_signal(signal.SIGSTOP)
        execute("old = ctypes.CDLL('./library.so'); old.old_work(); _ctypes.dlclose(old._handle)")
        for line in deploy, "new = ctypes.CDLL('./library.so')", after_loading:
            execute(line)
        self.top.send_signal(signal.SIGCONT)
        refresh = self.wait_until(lambda refresh: any(row["keys"]["dso"] == "library.so" for row in entries(refresh)))
        self.assertNotIn("new_work", [row["keys"]["symbol"]["name"] for row in entries(refresh)])

    def test_another_tool_gets_its_mappings_as_it_asked_for_them(self):
        record = ["perf", "record", "-qNB", "--no-bpf-event", "-o", self.folder / "other.data", "true"]
        if not self.can_sample("all") or not shutil.which("perf") or run(*record).returncode != 0:
            self.skipTest("it needs perf, and to sample all CPUs")
        self.start_top("-a")
        next(self.refreshes)
        output(*record)
        mappings = [line for line in output("perf", "script", "--show-mmap-events", "-i", record[-2]).splitlines()
                    if "MMAP2" in line]
        self.assertTrue(mappings)
        for line in mappings:
            self.assertRegex(line, r" \w+:\w+ \d+ \d+\]")  # A device, an inode and its generation.

    def test_a_signal_gives_a_last_refresh_and_leaves_no_process(self):
        script = "trap '' TERM; sleep 600 & echo $$ $! >&2; wait"
        for ending in (signal.SIGINT, signal.SIGTERM):
            top = self.start(PERFHIST, "top", "-q", "-d", "600", "--", "sh", "-c", script, stdout=PIPE,
                             stderr=PIPE)
            shell, sleeper = top.stderr.readline().split()
            top.send_signal(ending)
            self.assertEqual((top.wait(), top.stdout.readline()), (0, "# Refresh 1\n"))
            self.assertEqual([pid for pid in (shell, sleeper) if Path("/proc", pid).exists()], [])

    def test_warns_once_of_cut_stacks(self):
        """Eight bytes hold no whole stack."""
        done = run(PERFHIST, "top", "--stdio", "-g", "dwarf,8", "-d", "0.2", "--refreshes", "5", "-p",
                   str(self.start_workload().pid))
        self.assertEqual(done.stderr.count("deeper than what was recorded"), 1, done.stderr)

    def test_says_what_was_lost_while_it_was_stopped(self):
        workload = self.start_workload()
        self.start_top("-g", "-F", "20000", "-p", workload.pid)

        def lost_after_a_stop(refresh):
            if refresh["overrun_records"] == 0:
                self.top.send_signal(signal.SIGSTOP)
                time.sleep(refresh["refresh"] / 2)
                self.top.send_signal(signal.SIGCONT)
            return refresh["overrun_records"] > 0 or refresh["refresh"] == 16
        self.assertGreater(self.wait_until(lost_after_a_stop)["overrun_records"], 0)

    def test_a_refresh_takes_at_most_32_mib_of_samples(self):
        if int(Path("/proc/sys/kernel/perf_event_max_sample_rate").read_text()) < 20000:
            self.skipTest("the kernel does not sample fast enough")
        workload = self.start_workload()
        self.order(workload, "d")
        for delay in (3, 12, 48):
            self.start_top("-z", "-g", "none", "-F", "20000", "-d", delay, "-p", workload.pid)
            refresh = next(self.refreshes)
            self.top.terminate()
            if refresh["dropped_records"] > 0:
                break
        self.assertGreater(refresh["dropped_records"], 0)
        self.assertLess(dict(figures(refresh, "samples"))["in_deep_stack"], 32 * 2**20 / (120 * 8))

    def test_a_missing_target(self):
        for words, cause in ((["-p", "2147483647"], "process 2147483647: No such process"),
                             (["--", "./absent"], "cannot run './absent': No such file")):
            done = run(PERFHIST, "top", *words)
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertIn(cause, done.stderr)


class Unprivileged(LiveCase):
    def setUp(self):
        self.options = {}
        self.perfhist = PERFHIST
        if os.geteuid() == 0:  # The build may be in a folder that only root can enter.
            self.folder.chmod(0o755)
            self.perfhist = shutil.copy(PERFHIST, self.folder)
            for library in BUILD.glob("lib/libperfhist.so*"):
                shutil.copy(library, self.folder)
            self.options |= {"user": NOBODY, "env": os.environ | {"LD_LIBRARY_PATH": str(self.folder)}}
        self.paranoid = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())

    def test_a_refusal_names_the_setting_and_the_remedy(self):
        if self.can_sample("all", **self.options):
            self.skipTest("any user may sample all CPUs")
        done = run(self.perfhist, "top", "-a", **self.options)
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn(f"perf_event_paranoid is {self.paranoid}", done.stderr)
        self.assertIn("sysctl kernel.perf_event_paranoid=", done.stderr)

    def test_samples_user_code_where_the_kernel_is_forbidden(self):
        if self.paranoid < 2 or not self.can_sample(**self.options):
            self.skipTest("it is not just the kernel that is forbidden")
        top = self.start(self.perfhist, "top", "-d", "0.05", "--refreshes", str(PATIENCE), "--", "./workload",
                         stdin=PIPE, stdout=PIPE, stderr=PIPE, **self.options)
        self.assertTrue(any("[.] first" in line for line in top.stdout))
        self.assertIn("only user code is sampled", top.communicate()[1])
