"""Our pprof files meet the rules of the stores, keep what they were read from, and those of 1.0 still open."""
import json
import os
import re
import shutil
import unittest
from pathlib import Path

from harness import CC, PERFHIST, ROOT, output, plain_only, run, temporary_folder
from perf_data import Recording
from pprof_file import (DEFAULT_TYPE, DURATION, FUNCTION, LOCATION, MAPPING, PERIOD, PERIOD_TYPE, SAMPLE, STRING, TIME,
                        Profile, packed)
from samples import seeds

CORPUS = Path(os.environ.get("PERFHIST_CORPUS", ROOT.parent / "shared/corpus"))
VERSION_1 = ROOT / "test/read/format-1"


def report(path, *flags):
    return json.loads(output(PERFHIST, "report", "-q", "--json", "-i", path, "-g", "none", "--no-branch-stack", *flags))


def totals(path):
    return [(event["name"], event["period"], event["samples"]) for event in report(path, "-s", "comm")["events"]]


class Stored(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = temporary_folder(cls)
        cls.given, cls.stored = cls.folder / "given", cls.folder / "stored"

    def export(self, path, *flags):
        output(PERFHIST, "export", "-q", "--to", "pprof", "-i", path, "-o", self.stored, *flags)
        return Profile(self.stored)

    def assert_meets_the_rules(self, profile):
        strings = [text.decode() for text in profile[STRING]]  # It fails on what is not UTF-8.
        self.assertEqual(strings[0], "")
        tables = mappings, functions, locations = [profile.parts(field) for field in (MAPPING, FUNCTION, LOCATION)]
        for table in tables:
            self.assertEqual([row.number(1) for row in table], list(range(1, len(table) + 1)))
        types, [period_type] = profile.types(), profile.types(PERIOD_TYPE)
        self.assertFalse([name for name, _ in types + [period_type] if not name or re.search("[-:]", name)])
        self.assertIn(profile.text(profile, DEFAULT_TYPE), [name for name, _ in types[:len(types) // 2]])

        found = [set() for _ in mappings]  # The numbers of the flags that each should have.
        for location in locations:
            self.assertTrue(1 <= location.number(2) <= len(mappings))
            mapping, lines = mappings[location.number(2) - 1], location.parts(4)
            self.assertTrue(mapping.number(2) <= location.number(3) or mapping.number(2) == 0)
            for line in lines:
                self.assertTrue(1 <= line.number(1) <= len(functions))
                function = functions[line.number(1) - 1]
                has = {7: profile.text(function, 2), 8: profile.text(function, 4), 9: line.number(2), 10: lines[1:]}
                found[location.number(2) - 1] |= {flag for flag, value in has.items() if value}
        self.assertEqual([{flag for flag in (7, 8, 9, 10) if mapping.number(flag)} for mapping in mappings], found)
        for mapping in mappings:
            self.assertLess(max(mapping.number(5), mapping.number(6)), len(strings))

        for sample in profile.parts(SAMPLE):
            self.assertEqual(len(packed(sample[2])), len(types))
            self.assertTrue(all(1 <= number <= len(locations) for number in packed(sample[1])))
            for label in sample.parts(3):
                self.assertTrue(profile.text(label, 1))
                self.assertTrue(profile.text(label, 2) or label.number(3) or profile.text(label, 4))

    def assert_is_stored_whole(self, path):
        events = totals(path)
        profile = self.export(path, "--plain-types")
        self.assert_meets_the_rules(profile)
        self.assertEqual(profile.totals(), [event[column] for column in (1, 2) for event in events])
        self.export(path)
        self.assertEqual(totals(self.stored), events)

    def test_each_format_of_input(self):
        for name in "folded", "pprof", "gperftools", "perf_script", "perf_file":
            self.given.write_bytes(seeds()[name][0])
            self.assert_is_stored_whole(self.given)
        self.given.write_bytes(b"a\xff 1\na\xfe 2\n\xed\xa0\x80;\xc0\xaf;\xf4\x90\x80\x80;\xf0\x9f\x98\x80 4\n")
        self.assert_is_stored_whole(self.given)
        self.assertEqual(output(PERFHIST, "export", "--to", "folded", "-i", self.stored).splitlines(),
                         ["\\xed\\xa0\\x80;\\xc0\\xaf;\\xf4\\x90\\x80\\x80;\U0001f600 4", "a\\xfe 2", "a\\xff 1"])

    @unittest.skipUnless(CORPUS.is_dir(), f"no corpus at {CORPUS}; set PERFHIST_CORPUS")
    @plain_only("it reads many large files")
    def test_the_corpus(self):
        for path in sorted(CORPUS.glob("*/*")):
            with self.subTest(path.name):
                self.assert_is_stored_whole(path)
                if path.name.endswith(".pb.gz"):
                    self.assert_keeps_its_header(path)

    def assert_keeps_its_header(self, path):
        def header(profile):
            first = [profile.text(mapping, field) for mapping in profile.parts(MAPPING)[:1] for field in (5, 6)]
            return ([profile.number(field) for field in (TIME, DURATION, PERIOD)], profile.types(PERIOD_TYPE),
                    first if first[:1] and first[0].startswith("/") else None)

        expected, found = header(Profile(path)), header(self.export(path))
        self.assertEqual(found[0][:2], expected[0][:2])
        if expected[0][2]:
            self.assertEqual(found[:2], expected[:2])
        if expected[2]:
            self.assertEqual(found[2], expected[2])
        shutil.copy(self.stored, self.given)
        self.assertEqual(header(self.export(self.given)), found)

    def timed_recording(self):
        recording = Recording()
        recording.comm(7, "sh", time=1)
        recording.sample(0x10, pid=7, time=1_000_000_000, period=300)
        recording.comm(7, "make", exec=True, time=2_000_000_000)
        recording.sample(0x20, pid=7, time=3_500_000_000, period=100)
        recording.write(self.given)
        os.utime(self.given, (1000, 1000))
        return self.export(self.given)

    def test_a_recording_gives_its_time_period_and_last_thread_names(self):
        profile = self.timed_recording()
        self.assertEqual([profile.number(field) for field in (TIME, DURATION, PERIOD)], [997.5e9, 2.5e9, 200])
        for key in "pid", "tgid":
            entries = report(self.stored, "-s", key)["events"][0]["entries"]
            self.assertEqual([entry["keys"][key]["name"] for entry in entries],
                             ["make"])

    @unittest.skipUnless(shutil.which("go"), "go is not installed")
    def test_go_shows_totals_duration_and_counts_with_no_warning(self):
        self.given.write_bytes((VERSION_1 / "lines.pb.gz").read_bytes())
        [(_, period, count)] = totals(self.given)
        self.export(self.given)
        for flags, total in (["-unit=ns"], f"{period}ns"), (["-sample_index=samples"], count):
            done = run("go", "tool", "pprof", "-top", *flags, self.stored)
            self.assertEqual(done.stderr, "")
            self.assertIn(f"of {total} total", done.stdout)
            self.assertIn("File: app\n", done.stdout)
        self.timed_recording()
        self.assertIn("Duration: 2.50s", output("go", "tool", "pprof", "-top", "-symbolize=none", self.stored))

    def test_addresses_get_their_names_elsewhere(self):
        for kind in "-pie", "-no-pie":
            program = self.folder / "app"
            output(CC[0], "-g", kind, "-DNAME=work", "-Wl,--build-id", ROOT / "test/live/app.c", "-o", program)
            offset = int(output(program, "0").split()[2], 16)
            build_id = re.search(r"Build ID: (\w+)", output("readelf", "-n", program))[1]
            recording = Recording()
            recording.mmap2(1, 0x10000, 0x10000, str(program), build_id=build_id)
            recording.sample(0x10000 + offset, pid=1, time=5)
            recording.write(self.given)
            profile = self.export(self.given, "--addresses", "--plain-types")
            self.assert_meets_the_rules(profile)
            self.assertEqual((profile[FUNCTION], profile.text(profile.parts(MAPPING)[0], 6)), ([], build_id))
            hottest = report(self.stored, "-s", "sym")["events"][0]["entries"][0]
            self.assertEqual(hottest["keys"]["symbol"]["name"], "work")
            if shutil.which("go"):
                self.assertRegex(output("go", "tool", "pprof", "-top", self.stored), r"100% +work\n")

    def test_files_of_version_1_give_the_figures_of_release_1(self):
        cases = json.loads((VERSION_1 / "figures.json").read_text())
        self.assertGreater(len(cases), 0)
        for line, expected in cases.items():
            name, *words = line.split()
            self.export(VERSION_1 / name, *["--lines"] * ("lines" in name))
            for path in VERSION_1 / name, self.stored:
                with self.subTest(line, path=path.name):
                    self.assertEqual(output(PERFHIST, *words, "-i", path), expected)
