"""The files of V8 and of Android's simpleperf."""
import json
import struct

import perf_data as perf
from program_case import ProgramCase, needs
from samples import cpuprofile, simpleperf

NAMELESS = "main;(anonymous app.js:9)"
WAKEUP = ("name: sched_wakeup\nID: 90\nformat:\n\tfield:int target_cpu;\toffset:8;\tsize:4;\tsigned:1;\n\n"
          'print fmt: "target_cpu=%d", REC->target_cpu\n')


class V8(ProgramCase):
    def test_a_sample_weighs_the_time_since_the_one_before(self):
        for text in cpuprofile(), "\ufeff" + cpuprofile().replace("\n", "\r\n"), "\n\t" + cpuprofile() + "\n\n":
            self.data.write_bytes(text.encode())
            self.assertEqual(self.paths(), {"main": 100_000, "main;parse_é": 700_000, NAMELESS: 200_000})
        self.assertEqual(self.paths("--time", "0.0053,0.0057"), {"main;parse_é": 300_000, NAMELESS: 200_000})

    def test_samples_out_of_order_have_no_negative_time(self):
        self.data.write_text(cpuprofile(timeDeltas=[100, 500, -200, 600]))
        self.assertEqual(self.paths(), {"main": 100_000, "main;parse_é": 600_000, NAMELESS: 300_000})

    def test_idle_time_is_an_event_of_its_own(self):
        nodes = [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2, 3]},
                 {"id": 2, "callFrame": {"functionName": "(idle)"}}, {"id": 3, "callFrame": {"functionName": "work"}}]
        self.data.write_text(cpuprofile(nodes=nodes, samples=[2, 3, 2], timeDeltas=[500, 100, 300]))
        self.assertEqual(self.paths("-q"), {"work": 100000})
        self.assertEqual(self.paths("-e", "idle"), {"(idle)": 800000})

    def test_hits_share_the_time_if_there_are_no_samples(self):
        self.data.write_text(cpuprofile(samples=[], timeDeltas=[]))
        self.assertEqual(self.paths(), {"main": 200_000, "main;parse_é": 400_000, NAMELESS: 600_000})

    def test_what_cannot_be_read_says_why(self):
        loop = [{"id": 1, "callFrame": {"functionName": "f"}, "children": [1]}]
        for text, cause in [(cpuprofile(samples=[2, 3, 4, 9]), "no node 9"), (cpuprofile(samples=[2]), "4 times"),
                            (cpuprofile(nodes=loop, samples=[1], timeDeltas=[1]), "its own caller"),
                            (cpuprofile(timeDeltas=[1, 1, 1, 1e300]), "63 bits"), (cpuprofile()[:-30], "truncated"),
                            ('{"nodes":' + "[" * 100, "limit of 64")]:
            self.data.write_text(text)
            done = self.perfhist("report")
            self.assertEqual(done.returncode, 1)
            self.assertIn(cause, done.stderr)

    @needs("node")
    def test_a_profile_of_node(self):
        (self.folder / "app.js").write_text("function spin() { for (const t = Date.now(); Date.now() < t + 200;); }\n"
                                            "spin();")
        self.tool("node", "--cpu-prof", "--cpu-prof-name", self.data.name, "app.js")
        profile = json.loads(self.data.read_text())
        spins = {node["id"] for node in profile["nodes"] if node["callFrame"]["functionName"] == "spin"}
        # A sample that found node waiting is in a second event.
        events = json.loads(self.output("report", "--json", "-g", "none", "-s", "sym"))["events"]
        counts = {entry["keys"]["symbol"]["name"]: entry["samples"] for entry in events[0]["entries"]}
        self.assertEqual((sum(event["samples"] for event in events), counts["spin"]),
                         (len(profile["samples"]), sum(node in spins for node in profile["samples"])))


class Simpleperf(ProgramCase):
    def test_names_come_from_the_file(self):
        for feature in 128, 132:
            simpleperf(feature).write(self.data)
            self.assertEqual(self.periods("dso,sym"), {"libui.so drawFrame": 3, "libui.so layout": 1})
            self.assertEqual(self.warnings(), "")

    def test_tracepoints_have_their_names_and_fields(self):
        for kind in 32777, perf.RECORD_TRACING_DATA:
            made = perf.Recording(perf.Event("", perf.BASIC | perf.RAW, type=2, config=90))
            made.tracepoints(WAKEUP)
            data = made.features.pop(perf.FEATURE_TRACING_DATA)
            made.record(kind, struct.pack("<I", len(data)) + perf.padded(data, 64))
            for time, cpu in enumerate((3, 3, 1, 3), 1):
                made.sample(0x1000, time=time, raw=struct.pack("<H6xi", 90, cpu))
            made.features[129] = b"simpleperf_version\x001\0event_type_info\0sched:sched_wakeup,2,90\0"
            made.write(self.data)
            self.assertEqual(self.periods("target_cpu", "-e", "sched:sched_wakeup"), {"3": 3, "1": 1})
