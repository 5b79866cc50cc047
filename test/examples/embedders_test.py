"""The example programs print true figures."""
import json
import re
import sys
import textwrap
import unittest

from harness import BUILD, PERFHIST, ROOT, loading_environment, output, temporary_folder

# Of 100 samples, 25 + 35 and 30.
QUICKSTART_OUTPUT = "60% main > parse > read\n30% main > render > draw\n"
HEADER_ONLY_OUTPUT = "100% main\n  75% eval\n  25% parse\n"


class Quickstart(unittest.TestCase):
    def test_prints_the_two_hottest_paths(self):
        self.assertEqual(output(BUILD / "bin/quickstart"), QUICKSTART_OUTPUT)

    def test_is_under_fifty_lines(self):
        self.assertLess(len((ROOT / "examples/quickstart.c").read_text().splitlines()), 50)


class SelfProfile(unittest.TestCase):
    # The workload runs one loop 6, 3 and 1 million times. 400 samples give a standard error under 2.5.
    SHARES = {"parse": 60, "query": 30, "render": 10}
    TOLERANCE = 12

    @classmethod
    def setUpClass(cls):
        cls.report, cls.streams = output(BUILD / "bin/self_profile").split("# Hot streams")

    def test_report_has_the_shares_of_the_workload(self):
        rows = re.findall(r"([\d.]+)% +([\d.]+)% +(\S+) +(\S+)", self.report)
        children = {symbol: float(share) for share, _, dso, symbol in rows if dso == "self_profile"}
        own = {symbol: float(share) for _, share, _, symbol in rows}
        self.assertIn("# 400 samples", self.report)
        self.assertAlmostEqual(sum(own.values()), 100, delta=0.1)
        self.assertGreater(own["checksum"], 95)
        self.assertGreater(children["main"], 95)
        for function, share in self.SHARES.items():
            self.assertAlmostEqual(children[function], share, delta=self.TOLERANCE, msg=function)

    def test_streams_are_the_three_paths_hottest_first(self):
        hottest = re.findall(r"([\d.]+)%  (.*)", self.streams)[:3]
        self.assertEqual([path for _, path in hottest],
                         [f"main > serve_request > {function} > checksum" for function in self.SHARES])
        for (share, path), expected in zip(hottest, self.SHARES.values()):
            self.assertAlmostEqual(float(share), expected, delta=self.TOLERANCE, msg=path)


def rows_of(profile, *flags):
    """{event: {the keys' names: period}}"""
    def name(value):
        return value["name"] if isinstance(value, dict) else value

    events = json.loads(output(PERFHIST, "report", "--json", "--no-children", "-g", "none", "-i", profile, *flags))
    return {event["name"]: {" ".join(str(name(value)) for value in entry["keys"].values()): entry["period"]
                            for entry in event["entries"]} for event in events["events"]}


class Profilers(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = temporary_folder(cls)
        cls.profile = cls.folder / "profile"

    def test_the_continuous_profiler_keeps_threads_apart_and_fades(self):
        output(BUILD / "bin/continuous_profiler", self.profile, self.folder / "page.html")
        self.assertIn("<td>encrypt_block<td>continuous_profiler", (self.folder / "page.html").read_text())
        periods = rows_of(self.profile, "-s", "comm,sym")["cpu"]
        # Eight rounds of 32 samples of 4 ms on each thread. A thread may be a round ahead of the collector.
        least, most = (128e6 * sum(0.875**age for age in ages) for ages in (range(1, 9), range(8)))
        for row in "compressor compress", "encrypter encrypt_block":
            self.assertTrue(0.9 * least < periods[row] < 1.15 * most, periods)

    def test_a_short_program_reports_on_itself_from_sigprof(self):
        self.assertLess(len((ROOT / "examples/sigprof_report.c").read_text().splitlines()), 60)
        report = output(BUILD / "bin/sigprof_report", self.folder / "page.html")
        self.assertIn("# Total Lost Samples: 0\n", report)
        children = {name: float(share) for share, name in re.findall(r"(?m)^ +([\d.]+)% .*\] (\w+)", report)}
        for function, share in ("parse", 75), ("render", 25), ("spin", 100):
            self.assertAlmostEqual(children[function], share, delta=12, msg=report)
        self.assertIn("<td>spin<td>sigprof_report", (self.folder / "page.html").read_text())

    def test_the_flight_recorder_explains_the_slow_requests(self):
        text = output(BUILD / "bin/flight_recorder")
        self.assertEqual(sorted(re.findall(r"ms  (\w+ in \w+), in ", text)),
                         ["blocked in cache_get", "running in regex_backtrack"], text)

    def test_an_extension_keeps_the_cpus_of_each_entry(self):
        self.profile.write_text("".join(f"app 1 [{cpu}] 1.0: cycles: 10 {name} (app)\n"
                                        for cpu, name in ((0, "work"), (70, "work"), (0, "work"), (3, "idle"))))
        self.assertEqual(output(BUILD / "bin/cpus_of_entries", self.profile), "work: 0 70\nidle: 3\n")

    def test_the_lock_profiler_keeps_one_long_wait_through_thirty_decays(self):
        stall, queue = 1e10 * 0.875**30, sum(1.2e6 * 0.875**tick for tick in range(30))
        self.assertEqual(output(BUILD / "bin/lock_profiler").splitlines(), [
            f"log: {100 * stall / (stall + queue):.1f}%, threads 1, mean 1e+10, p50 {10**10}, max {10**10}",
            "  100% flush",
            f"queue: {100 * queue / (stall + queue):.1f}%, threads 2, mean 3e+03, p50 1000, max 9000",
            "  75% pop", "  25% push"])

    def test_the_emulator_finds_the_block_that_changed(self):
        self.assertEqual(output(BUILD / "bin/emulator").splitlines(), [
            "average+0..2: 1000 runs, average 22.00", "main+1..2: 1000 runs, average 2.00",
            "main+0..0: 1000 runs, average 1.00", f"average+0..2: {8 - 20 + 3 / 4:+.2f} cycles"])

    def test_the_cpp_host_writes_a_page_and_a_table(self):
        self.profile.write_text("main;parse 3\nmain;draw 1\n")
        page = self.profile.with_name("page.html")
        self.assertRegex(output(BUILD / "bin/page", self.profile, page), r"75\.00%.* parse\n +25\.00%.* draw\n")
        self.assertIn("<td>75.00%<td>75.00%<td>parse", page.read_text())

    def test_the_header_only_host_prints_its_tree(self):
        self.assertEqual(output(BUILD / "bin/header_only"), HEADER_ONLY_OUTPUT)

    @unittest.skipUnless((BUILD / "python/perfhist/_native.abi3.so").exists(), "Python's headers are not installed")
    def test_the_python_profiler_names_frames(self):
        (self.folder / "job.py").write_text(textwrap.dedent("""
            import time
            def spin(until):
                while time.process_time() < until: sum(range(10000))
            def heavy(): spin(time.process_time() + 0.6)
            def light(): spin(time.process_time() + 0.2)
            heavy(), light()"""))
        output(sys.executable, ROOT / "examples/python_profiler.py", self.profile, self.folder / "job.py",
               env=loading_environment() | {"PYTHONPATH": str(BUILD / "python")})
        folded = output(PERFHIST, "export", "--to", "folded", "-i", self.profile)
        streams = dict(line.rsplit(" ", 1) for line in folded.splitlines())
        self.assertAlmostEqual(int(streams["<module>;heavy;spin"]), 0.6e9, delta=0.1e9)
        self.assertAlmostEqual(int(streams["<module>;light;spin"]), 0.2e9, delta=0.1e9)
