"""The columns, order and layout of a report's rows."""

from command_case import CommandCase, recording_of
from perf_data import BASIC, IDENTIFIER, KERNEL, Event, Recording


class Table(CommandCase):
    def setUp(self):
        super().setUp()
        self.use(recording_of({"main;parse;read": 50, "main;parse": 20, "main;draw": 30}))

    def test_has_perfs_layout(self):
        self.assertEqual(self.lines("report", "--stdio", "-f", "-g", "none", "-n"), [
            "#",
            "# Total Lost Samples: 0",
            "#",
            "# Samples: 3  of event 'cpu-clock'",
            "# Event count (approx.): 100",
            "#",
            "# Children      Self       Samples  Command  Shared Object      Symbol",
            "# ........  ........  ............  .......  .................  .........",
            "#",
            "   100.00%     0.00%             0  app      [kernel.kallsyms]  [k] main",
            "    70.00%    20.00%             1  app      [kernel.kallsyms]  [k] parse",
            "    50.00%    50.00%             1  app      [kernel.kallsyms]  [k] read",
            "    30.00%    30.00%             1  app      [kernel.kallsyms]  [k] draw",
        ])

    def test_max_and_percentiles_are_of_single_samples(self):
        recording = recording_of({"rare": 500})
        for period in [10] * 98 + [200, 300]:
            recording.kernel_stack("often", period=period, time=10)
        self.use(recording)
        self.assertEqual(self.rows("-F", "p50,p99,max,sym", "-s", "max,sym"),
                         ["500 ns 500 ns 500 ns [k] rare", "10 ns 200 ns 300 ns [k] often"])
        [entry, _] = self.json("report", "-F", "+p99")["events"][0]["entries"]
        self.assertEqual([entry[name] for name in ("min", "p50", "p99", "max")], [10, 10, 200, 300])

    def test_the_last_of_children_and_no_children_wins(self):
        self.assertEqual(self.rows("-s", "sym", "--children", "--no-children"),
                         ["50.00% [k] read", "30.00% [k] draw", "20.00% [k] parse"])
        self.assertEqual(self.rows("-s", "sym", "--no-children", "--children")[0], "100.00% 0.00% [k] main")

    def test_optional_figures_keep_their_order(self):
        self.assertEqual(self.rows("-s", "COMM", "--show-total-period", "-n", "--show-cpu-utilization"),
                         ["100.00% 100.00% 100.00% 0.00% 3 100 app"])

    def test_the_percent_limit_goes_by_children_and_is_inclusive(self):
        self.assertEqual(self.rows("-s", "sym", "--percent-limit", "70"),
                         ["100.00% 0.00% [k] main", "70.00% 20.00% [k] parse"])

    def test_fields_alone_give_the_columns_and_the_order(self):
        self.assertEqual(self.rows("--no-children", "-F", "sym,period"),
                         ["[k] draw 30", "[k] parse 20", "[k] read 50"])
        self.assertEqual(self.rows("--no-children", "-F", "period"), ["100"])
        self.assertEqual(self.rows("--no-children", "-F", "overhead_children,comm"), ["N/A app"])

    def test_overhead_among_the_keys_sorts_at_its_position(self):
        self.assertEqual(self.rows("--no-children", "-s", "sym,overhead"),
                         ["30.00% [k] draw", "20.00% [k] parse", "50.00% [k] read"])

    def test_a_plus_adds_to_the_defaults(self):
        self.assertEqual(self.rows("--no-children", "-s", "+pid", "-F", "+period")[0],
                         "50.00% 50 app [kernel.kallsyms] [k] read 1:app")

    def test_symbol_in_full_brings_the_ipc_column(self):
        self.assertEqual(self.rows("--no-children", "-s", "symbol")[0], "50.00% [k] read - -")

    def test_parent_is_a_key_and_a_filter(self):
        flags = ["--no-children", "-s", "comm", "-p", "^pa"]
        self.assertEqual(self.rows(*flags), ["70.00% app parse", "30.00% app [other]"])
        self.assertEqual(self.rows(*flags, "-x"), ["70.00% app parse"])

    def test_max_stack_keeps_the_innermost_frames(self):
        self.assertIn("50.00% 0.00% [k] main", self.rows("-s", "sym", "--max-stack", "2"))

    def test_a_separator_is_masked_in_names(self):
        self.use(recording_of({"f": 1}, comm="a,b→c"))
        flags = ["report", "-g", "none", "--no-children", "-n", "-s", "comm", "-t"]
        self.assertEqual(self.lines(*flags, ",")[-2:],
                         ["# Overhead,     Samples,Command", " 100.00%, 1          ,a.b→c"])
        self.assertEqual(self.lines(*flags, "→")[-1], " 100.00%→ 1          →a,b.c")

    def test_thread_cpu_and_time(self):
        recording = recording_of({})
        recording.kernel_stack("f", time=1_250_000_000, cpu=3, period=3)
        recording.kernel_stack("f", time=1_750_000_000, cpu=3, period=1)
        self.use(recording)
        self.assertEqual(self.rows("--no-children", "-s", "pid,cpu,time"),
                         ["75.00% 1:app 003 1.200000", "25.00% 1:app 003 1.700000"])
        self.assertEqual(self.rows("--no-children", "-s", "time", "--time-quantum", "1s"),
                         ["100.00% 1.000000"])

    def test_an_unresolved_sample_shows_its_address_unless_hidden(self):
        recording = recording_of({"f": 1})
        recording.sample(0x1234, period=3, time=10)
        self.use(recording)
        self.assertEqual(self.rows("--no-children")[0], "75.00% app [unknown] [.] 0x0000000000001234")
        self.assertEqual(self.rows("--no-children", "-s", "sym", "-U"), ["100.00% [k] f"])

    def test_the_sample_count_is_cut_to_thousands(self):
        recording = recording_of({})
        for _ in range(2992):
            recording.kernel_stack("f")
        self.use(recording)
        self.assertIn("# Samples: 2K of event 'cpu-clock'", self.lines("report"))

    def test_no_callchains_means_no_children_and_an_idle_event_is_left_out(self):
        idle = Event("idle", BASIC | IDENTIFIER, ids=(1,))
        busy = Event("busy", BASIC | IDENTIFIER, ids=(2,), config=1)
        recording = Recording(idle, busy)
        recording.sample(recording.kernel_symbol("f"), mode=KERNEL, event=busy)
        self.use(recording)
        self.assertEqual(self.rows("-s", "sym"), ["100.00% [k] f"])
        self.assertEqual([event["name"] for event in self.json("report")["events"]], ["busy"])
        self.assert_fails(1, "perf record -g", "report", "-g", "folded")

    def test_json_has_exact_figures_and_a_flat_tree(self):
        event, = self.json("report", "-s", "pid,sym")["events"]
        self.assertEqual((event["samples"], event["period"], event["callchain_order"]), (3, 100, "caller"))
        main, parse = event["entries"][:2]
        self.assertEqual(parse["keys"],
                         {"pid": {"id": 1, "name": "app"}, "symbol": {"name": "parse", "mode": "kernel"}})
        self.assertEqual((parse["period"], parse["period_sys"], parse["period_us"]), (20, 20, 0))
        self.assertEqual(parse["children"], {"samples": 2, "period": 70, "percent": 70})
        self.assertEqual([(node["parent"], node["depth"], node["period"], node["self_period"],
                           [frame["function"] for frame in node["frames"]]) for node in main["callchain"]],
                         [(None, 0, 100, 0, ["main"]), (0, 1, 70, 20, ["parse"]), (1, 2, 50, 50, ["read"]),
                          (0, 1, 30, 30, ["draw"])])
