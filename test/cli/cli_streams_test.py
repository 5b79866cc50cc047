"""The streams command."""

from command_case import CommandCase, recording_of


class Streams(CommandCase):
    def setUp(self):
        super().setUp()
        recording = recording_of({"main;parse;read": 25, "main;parse": 20, "main;draw": 30})
        recording.kernel_stack("main;parse;read", pid=2, period=25, time=10)
        self.use(recording)

    def test_text(self):
        self.assertEqual(self.lines("streams", "-n", "1"), [
            "# Samples: 4  of event 'cpu-clock'",
            "# Event count (approx.): 100",
            "# Streams: the hottest 1 of 3, innermost frame first",
            "#",
            "stream 1: 50.00%, samples: 2, period: 50",
            "    read  ([kernel.kallsyms])",
            "    parse  ([kernel.kallsyms])",
            "    main  ([kernel.kallsyms])",
        ])

    def test_folded_prints_only_paths(self):
        self.assertEqual(self.output("streams", "--folded"),
                         "main;parse;read 50\nmain;draw 30\nmain;parse 20\n")
        self.assertEqual(self.output("streams", "--folded", "-n", "0"), "")

    def test_a_semicolon_in_a_name_does_not_split_a_folded_frame(self):
        recording = recording_of({"f": 1})
        recording.kernel_symbols["Lapp;run"] = recording.kernel_symbols.pop("f")
        self.use(recording)
        self.assertEqual(self.output("streams", "--folded"), "Lapp:run 1\n")

    def test_five_by_default(self):
        self.use(recording_of({f"f{period}": period for period in range(1, 8)}))
        self.assertEqual(self.lines("streams", "--folded"), ["f7 7", "f6 6", "f5 5", "f4 4", "f3 3"])

    def test_view_flags_apply(self):
        self.assertEqual(self.lines("streams", "--folded", "--max-stack", "1"),
                         ["read 50", "draw 30", "parse 20"])
        self.assertEqual(self.lines("streams", "--folded", "-p", "draw", "-x"), ["main;draw 30"])

    def test_an_event_is_chosen_by_name(self):
        self.assertEqual(self.lines("streams", "--folded", "-n", "1", "-e", "cpu-clock"),
                         ["main;parse;read 50"])
        self.assert_fails(1, "it has cpu-clock", "streams", "-e", "cycles")

    def test_json(self):
        event, = self.json("streams", "-n", "2")["events"]
        self.assertEqual((event["samples"], event["period"], event["paths"]), (4, 100, 3))
        self.assertEqual(event["streams"][1:], [{
            "samples": 1, "period": 30, "percent": 30,
            "frames": [{"function": name, "dso": "[kernel.kallsyms]"} for name in ("draw", "main")],
        }])
