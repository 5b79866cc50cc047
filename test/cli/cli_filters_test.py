"""Filters and the hierarchy, with figures by arithmetic."""

from command_case import CommandCase
from perf_data import BASIC, CALLCHAIN, CPU, Event, Recording

SECOND = 10**9
# (pid, stack, period). Each is on the CPU and at the second of its position.
SAMPLES = [(1, "main;add", 10), (1, "main;parse;read", 30), (2, "main;add", 15), (2, "main;draw", 15),
           (3, "idle", 30)]


class Filters(CommandCase):
    def setUp(self):
        super().setUp()
        recording = Recording(Event(sample_type=BASIC | CALLCHAIN | CPU))
        for pid, name in enumerate("ABC", 1):
            recording.comm(pid, name)
        for index, (pid, stack, period) in enumerate(SAMPLES):
            recording.kernel_stack(stack, pid=pid, period=period, cpu=index, time=(index + 1) * SECOND)
        self.use(recording)

    def flat(self, *flags):
        return self.rows("--no-children", *flags)

    def test_a_filter_sorts_the_top_level_again(self):
        self.assertEqual(self.rows("--hierarchy", "-s", "comm,sym", "-S", "add"),
                         ["15.00% B", "15.00% [k] add", "10.00% A", "10.00% [k] add"])
        self.assertEqual(self.rows("--hierarchy", "-s", "comm,sym")[:4],
                         ["40.00% A", "30.00% [k] read", "10.00% [k] add", "30.00% B"])

    def test_a_filter_sorts_a_lower_level_again(self):
        flags = "--hierarchy", "-s", "dso,comm"
        self.assertEqual(self.rows(*flags, "-S", "add"), ["25.00% [kernel.kallsyms]", "15.00% B", "10.00% A"])
        self.assertEqual(self.rows(*flags)[1:], ["40.00% A", "30.00% B", "30.00% C"])

    def test_the_layout_of_a_hierarchy(self):
        lines = self.lines("report", "--hierarchy", "-s", "{comm,dso},sym", "-g", "none", "-c", "A,B",
                           "--percent-limit", "20")
        self.assertEqual(lines[6], "#    Overhead  Command+Shared Object / Symbol")
        self.assertEqual(lines[9:], ["    40.00%     A        [kernel.kallsyms]",
                                     "       30.00%     [k] read",
                                     "    30.00%     B        [kernel.kallsyms]",
                                     "                  no entry >= 20.00%"])

    def test_a_parent_counts_each_sample_once_for_children(self):
        self.assertEqual(self.rows("--hierarchy", "--children", "-s", "comm,sym", "-c", "A")[:3],
                         ["40.00% 40.00% A", "40.00% 0.00% [k] main", "30.00% 30.00% [k] read"])
        entries = self.json("report", "--hierarchy", "-s", "comm,sym", "-c", "B")["events"][0]["entries"]
        self.assertEqual([(e["parent"], e["level"], e["period"]) for e in entries],
                         [(None, 0, 30), (0, 1, 15), (0, 1, 15)])

    def test_each_filter_on_what_is_no_sort_key(self):
        for flags, rows in [
            ("--comms B", ["15.00% [k] add", "15.00% [k] draw"]),
            ("--pid 3", ["30.00% [k] idle"]),
            ("--tid 1-2 --symbol-filter a", ["30.00% [k] read", "25.00% [k] add", "15.00% [k] draw"]),
            ("raw", ["15.00% [k] draw"]),
            ("--cpu 0,1", ["75.00% [k] read", "25.00% [k] add"]),
            ("--time 3,4", ["50.00% [k] add", "50.00% [k] draw"]),
            ("--time 4.000000001,", ["100.00% [k] idle"]),
            ("--time 50%/1", ["75.00% [k] read", "25.00% [k] add"]),
            ("--focus ^par", ["30.00% [k] read"]),
            (r"--focus (a|aa)*r[[:lower:]]\w{2,3}$", ["30.00% [k] read"]),
            ("--ignore main", ["30.00% [k] idle"]),
            ("-c A --ignore-callees parse", ["30.00% [k] parse", "10.00% [k] add"]),
            ("-c A --percentage relative", ["75.00% [k] read", "25.00% [k] add"]),
            ("-d [kernel.kallsyms] -c C", ["30.00% [k] idle"]),
        ]:
            with self.subTest(flags):
                self.assertEqual(self.flat("-s", "sym", *flags.split()), rows)

    def test_a_caller_is_found_by_its_own_name(self):
        self.assertEqual(self.rows("-s", "sym", "-S", "parse"), ["30.00% 0.00% [k] parse"])

    def test_a_list_of_one_replaces_its_column(self):
        self.assertEqual(self.flat("-s", "comm,sym", "-c", "C"), ["30.00% [k] idle"])
        self.assertIn("# comm: C", self.lines("report", "-c", "C"))

    def test_a_list_from_a_file_as_people_save_it(self):
        (self.folder / "names").write_bytes(b"\xef\xbb\xbfadd \r\n\r\n# the others\r\n\tdraw")
        self.assertEqual(self.flat("-s", "sym", "-S", "file://names"), ["25.00% [k] add", "15.00% [k] draw"])

    def test_streams_take_filters(self):
        self.assertEqual(self.lines("streams", "--folded", "-c", "B", "-S", "add"), ["main;add 15"])

    def test_bad_values_are_named(self):
        for flags, cause in [("--time 2,1", "ends before"), ("--time 60%/2", "100%"), ("--time x", "'x'"),
                             ("--cpu a", "'a'"), ("--label x", "KEY=VALUE"), ("--focus (", "focus"),
                             ("--focus a)(b", "focus"), ("--focus ((a?){99}){99}", "limit"),
                             ("-S file://none", "none"), ("--hierarchy -F comm", "-F"), ("-s {comm", "braces")]:
            with self.subTest(flags):
                self.assert_fails(2, cause, "report", *flags.split())
