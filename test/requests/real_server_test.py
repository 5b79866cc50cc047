"""A real server under perf, beside its own clock."""
from pathlib import Path

from harness import FULL
from program_case import ProgramCase

WALL = "--switch-events", "-e", "context-switches/period=1/"


class RealServer(ProgramCase):
    event = "cpu-clock"

    def setUp(self):
        super().setUp()
        self.compile(Path(__file__).with_name("server.c").read_text(), "-O0", "-pthread")

    def causes(self, planted, hops, *events):
        self.record("-k", "mono", "--call-graph", "dwarf,1024", *events, "sh", "-c", f"./app {planted} {hops} >own")
        return self.json("requests", "--spans", "trace.json")["causes"]

    def check_planted(self, hops, *events):
        causes = {cause["function"]: cause for cause in self.causes(1, hops, *WALL, *events)}
        self.assertEqual(set(causes), {"cache_get", "regex_backtrack"})
        # Its own clock goes on while a thread waits for a CPU, so only a quiet machine gives the same.
        for function, own in zip(("cache_get", "regex_backtrack"), (self.folder / "own").read_text().split()):
            self.assertAlmostEqual(causes[function]["period"] / int(own), 1, delta=0.1 if FULL else 0.6)
        return causes

    def test_planted_causes_are_named(self):
        self.check_planted(0)

    def test_also_if_requests_hop_and_the_wait_goes_on_to_the_holder(self):
        self.assertEqual(self.check_planted(1, "-e", "sched:sched_waking")["cache_get"]["waker"]["function"], "rebuild")

    def test_with_no_planted_cause_nothing_is_named(self):
        if not FULL:
            self.skipTest("it takes 40 runs")
        for events in WALL, ():
            named = [[cause["function"] for cause in self.causes(0, run % 2, *events)] for run in range(20)]
            self.assertGreaterEqual(named.count([]), 19, named)
