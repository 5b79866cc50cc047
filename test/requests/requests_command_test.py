"""`perfhist requests`, and `--spans` in the other commands, on a made-up recording."""
import gzip
import json

from program_case import ProgramCase
from scheduled import served_requests


class Spans(ProgramCase):
    def setUp(self):
        super().setUp()
        self.made, self.events = served_requests()
        self.use(self.made)
        self.save(json.dumps({"traceEvents": self.events}))

    def save(self, text):
        (self.folder / "trace.json").write_bytes(text if isinstance(text, bytes) else text.encode())

    def requests(self, *flags):
        return self.json("requests", "--spans", "trace.json", *flags)

    def test_the_causes_are_named_and_sum_to_the_difference(self):
        found = self.requests()
        self.assertEqual([(cause["state"], cause["function"], cause["period"]) for cause in found["causes"]],
                         [("blocked", "cache_get", 20e6), ("running", "regex", 15e6)])
        self.assertEqual(found["causes"][0]["waker"]["function"], "rebuild")
        [get] = found["requests"]
        self.assertEqual([get[key] for key in ("count", "median", "p99", "worst", "difference", "remainder")],
                         [200, 2e6, 2e6, 42e6, 35e6, 0])
        self.assertEqual(self.lines("requests", "--spans", "trace.json", "-q"), [
            "       200    2.0 ms    2.0 ms     42 ms  <b>get", "",
            "<b>get: the 2 slow ones take 35 ms more than the usual 2.0 ms",
            "     20 ms  blocked in cache_get, in 1 of them", "              main > cache_get",
            "            woken by holder (2), which was running in rebuild for 20 ms", "              main > rebuild",
            "     15 ms  running in regex, in 1 of them", "              main > regex",
            "    0.0 us  remainder", "  slowest requests: 50 (42 ms), 150 (32 ms)"])
        self.assertEqual(self.perfhist("requests", "--spans", "trace.json").stderr, "")

    def test_filters_choose_requests(self):
        self.assertEqual([cause["period"] for cause in self.requests("--slow", "40ms")["causes"]], [40e6])
        self.assertEqual(self.requests("--label", "user=bob")["requests"][0]["count"], 100)
        part = self.requests("--time", "10.301,")
        self.assertEqual(([cause["function"] for cause in part["causes"]], part["outside"] > 50), (["regex"], True))

    def test_the_other_commands_take_spans(self):
        spans = "--spans", "trace.json", "--wall"
        self.assertEqual(self.paths(*spans, "--request", "150"), {"main;regex": 30e6, "main;render": 2e6})
        self.assertEqual(self.periods("label:user", *spans, "--span", "<b>get"), {"ann": 270e6, "bob": 200e6})
        self.assertEqual(self.periods("request", *spans, "--label", "request.duration=40000000-50000000"),
                         {"<b>get": 42e6})
        rows = self.lines("diff", *spans, "-q", "-s", "sym", "--base-label", "request.speed=usual",
                          "--new-label", "request.speed=slow")
        self.assertEqual([row.split()[-3::2] for row in rows],
                         [["-94.59%", "render"], ["+54.05%", "cache_get"], ["+40.54%", "regex"]])
        self.output("export", *spans, "--to", "pprof", "-o", "out.pb.gz")
        self.assertEqual(self.paths("-i", "out.pb.gz", "--request", "150"), {"main;regex": 30e6, "main;render": 2e6})
        self.assertEqual(self.periods("request", "-i", "out.pb.gz", "--span", "<b>get"), {"<b>get": 470e6})
        self.assertIn("no sample is in a span", self.warnings("--request", "150"))

    def test_every_way_to_write_the_file_gives_the_same(self):
        expected = self.requests()
        lines = [json.dumps(event) for event in self.events]
        pairs = [half for event in self.events for half in (
            {**event, "ph": "B", "args": {}},
            {"ph": "E", "ts": event["ts"] + event["dur"], "tid": 1, "args": event["args"]})]
        texts = [{**event, "ts": str(event["ts"]), "tid": "1"} for event in self.events]
        for text in ("[" + ",".join(lines), "[\r\n" + ",\r\n".join(lines) + ",\r\n",
                     "\ufeff[" + ",\n".join(lines) + ",\n]\n",
                     json.dumps(pairs, indent="\t"), json.dumps([{"ph": "M"}, *texts[::-1]]),
                     gzip.compress(json.dumps({"other": [{}], "traceEvents": self.events}).encode())):
            self.save(text)
            self.assertEqual(self.requests(), expected, text[:40])

    def test_requests_hop_by_any_id(self):
        for key, id_of in ("request_id", lambda number: number - 1), ("trace_id", "t{}".format):
            halves = [{**event, "ts": event["ts"] + half * event["dur"] / 2, "dur": event["dur"] / 2,
                       "args": {key: id_of(event["args"]["request"])}} for event in self.events for half in (0, 1)]
            self.save(json.dumps(halves))
            self.assertEqual([self.requests()["requests"][0][key] for key in ("count", "worst")], [200, 42e6])

    def test_a_trace_id_of_zeros_joins_no_requests(self):
        self.save(json.dumps([event | {"args": {"trace_id": "0" * 32}} for event in self.events]))
        self.assertEqual([self.requests()["requests"][0][key] for key in ("count", "worst")], [200, 42e6])

    def test_what_cannot_be_used_is_an_error(self):
        def changed(**members):
            return json.dumps([event | {key: change(event) for key, change in members.items()}
                               for event in self.events])

        for text, cause in [(changed(ts=lambda event: event["ts"] + 1.7e15), "hardly overlap in time"),
                            (changed(ts=lambda event: event["ts"] / 1000), "-k mono"),
                            (changed(tid=lambda _: 77), "no sample is of the thread 77"),
                            (changed(tid=lambda _: "main"), 'event 1: its "tid"'),
                            (changed(dur=lambda _: -1), "event 1: it ends before"),
                            ("[]", "no spans"), ("", "empty"), ('[{"ph": X}]', "damaged JSON"), ("[" * 99, "nested"),
                            (json.dumps(self.events).encode("utf-16"), "UTF-8")]:
            self.save(text)
            self.assert_fails(1, cause, "requests", "--spans", "trace.json")
        self.assert_fails(2, "--spans", "requests")

    def test_what_is_doubtful_is_a_warning(self):
        self.save(json.dumps([*self.events, {"ph": "B", "ts": 1, "tid": 1}]))
        self.assertIn("1 spans lack", self.warnings("--spans", "trace.json"))
        self.save(json.dumps(self.events)[:-30])
        self.assertIn("truncated", self.warnings("--spans", "trace.json"))
        self.assertEqual(self.requests()["requests"][0]["count"], 199)
        self.made.clock.clock = None
        self.use(self.made)
        self.save(json.dumps(self.events))
        self.assertIn("perf's own clock", self.warnings("--spans", "trace.json"))
