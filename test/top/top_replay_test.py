"""`top -i` on synthetic recordings, and top's flags."""

from command_case import CommandCase
from perf_data import BASIC, CALLCHAIN, Event, Recording
from refreshes import entries, figures, refreshes_in

SECOND = 10**9


class Replay(CommandCase):
    def setUp(self):
        """64 samples of `old` in the first second, 50 of `new` in the second, and 1 in the fourth."""
        super().setUp()
        self.recording = Recording(Event(sample_type=BASIC | CALLCHAIN))
        self.recording.comm(1, "app")
        self.recording.lost_samples(3)
        for stack, count, second in (("main;old", 64, 5), ("main;new", 50, 6), ("main;new", 1, 8)):
            for _ in range(count):
                self.recording.kernel_stack(stack, period=512, time=second * SECOND + 7)
        self.use(self.recording)

    def replay(self, *flags):
        return list(refreshes_in(self.lines("top", "-i", self.data, "-d", "1", "--json", *flags)))

    def test_each_refresh_decays_and_then_adds(self):
        old, new = 64 * 512, 50 * 512
        self.assertEqual([figures(refresh) for refresh in self.replay()], [
            [("old", old)],
            [("old", old * 7 / 8), ("new", new)],
            [("old", old * 49 / 64), ("new", new * 7 / 8)],
            [("old", old * 343 / 512), ("new", new * 49 / 64 + 512)]])

    def test_zero_shows_each_window_alone(self):
        self.assertEqual([figures(refresh, "samples") for refresh in self.replay("-z")],
                         [[("old", 64)], [("new", 50)], [], [("new", 1)]])

    def test_a_fraction_of_a_second(self):
        self.assertEqual([refresh["refresh"] for refresh in self.replay("-d", "0.5")], [1, 2, 3, 4, 5, 6, 7])

    def test_text_has_a_table_for_each_refresh(self):
        lines = self.lines("top", "-i", self.data, "--stdio", "--refreshes", "2", "-d", "1")
        self.assertEqual([line.split() for line in lines if line.startswith(("# Refresh", " "))], [
            ["#", "Refresh", "1"], ["100.00%", "[kernel.kallsyms]", "[k]", "old"],
            ["#", "Refresh", "2"], [f"{56 / 106:.2%}", "[kernel.kallsyms]", "[k]", "old"],
            [f"{50 / 106:.2%}", "[kernel.kallsyms]", "[k]", "new"]])
        self.assertIn("# Total Lost Samples: 3", lines)

    def test_children_and_callchains_come_only_with_g(self):
        self.assertFalse({"children", "callchain"} & set(entries(self.replay()[1])[0]))
        main = entries(self.replay("-g")[1])[0]
        self.assertEqual((main["keys"]["symbol"]["name"], main["children"]["period"]), ("main", 106 * 512))
        self.assertEqual([node["period"] for node in main["callchain"]], [106 * 512, 56 * 512, 50 * 512])

    def test_a_tree_says_what_has_lost_its_callers(self):
        recording = Recording(Event(sample_type=BASIC | CALLCHAIN))
        for caller in range(10):
            recording.kernel_stack(f"caller{caller};leaf", period=1, time=SECOND)
        recording.kernel_stack("main;leaf", period=1, time=23 * SECOND)
        self.use(recording)
        faded = 10 * 0.875**22
        share = 100 * faded / (faded + 1)
        self.assertAlmostEqual(entries(self.replay("-g")[-1])[0]["faded"]["percent"], share, delta=2)
        lines = self.lines("top", "-i", self.data, "--stdio", "-d", "1", "-g")
        self.assertAlmostEqual(float([line for line in lines if "[callers faded]" in line][-1].split("%")[0]),
                               share, delta=2)

    def test_keys(self):
        for flags, keys in (((), ["dso", "symbol"]), (("-s", "+comm"), ["dso", "symbol", "comm"]),
                            (("-s", "comm"), ["comm"])):
            self.assertEqual(list(entries(self.replay(*flags)[0])[0]["keys"]), keys)

    def test_entries_limits_the_rows(self):
        self.assertEqual(figures(self.replay("-E", "1")[1]), [("old", 56 * 512)])

    def test_a_truncated_recording_is_shown_and_fails(self):
        whole = self.data.read_bytes()
        self.data.write_bytes(whole[:whole.index(self.recording.records[-1]) + 12])
        done = self.perfhist("top", "-i", self.data, "-d", "1")
        self.assertEqual((done.returncode, done.stdout.count("# Refresh")), (1, 2))
        self.assertIn("truncated", done.stderr)

    def test_wrong_usage(self):
        for delay in ("0", "-1", "nan", "1s", "1e30"):
            self.assert_fails(2, "seconds", "top", "-i", self.data, "-d", delay)
        self.assert_fails(2, "-i replays", "top", "-i", self.data, "-a")
        self.assert_fails(2, "whole number", "top", "-i", self.data, "-p", "x")
        self.assert_fails(1, "absent.data", "top", "-i", "absent.data")
        self.symbol_flags = []
        self.assert_fails(2, "name a program", "top", "--")
        self.assert_fails(2, "unexpected '--'", "report", "--", "true")
