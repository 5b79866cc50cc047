"""Our pprof files meet the rules of the stores, and keep what they were read from."""
import itertools
import os
import re
import shutil
import struct

from harness import CC, ROOT, output, plain_only, run
from perf_data import Recording
from pprof_file import (COMMENT, DEFAULT_TYPE, DURATION, FUNCTION, LOCATION, MAPPING, PERIOD, PERIOD_TYPE, SAMPLE,
                        STRING, TIME, Profile, packed)
from program_case import WORK, needs
from samples import message, pprof, seeds
from stored_case import CORPUS, StoredCase, needs_corpus

FEATURE_CLOCK_DATA = 29


class Stored(StoredCase):
    format, decoder = "pprof", Profile

    def assert_meets_the_rules(self, profile):
        strings = [text.decode() for text in profile[STRING]]  # It fails on what is not UTF-8.
        self.assertEqual(strings[0], "")
        tables = mappings, functions, locations = [profile.parts(field) for field in (MAPPING, FUNCTION, LOCATION)]
        for table in tables:
            self.assertEqual([row.number(1) for row in table], list(range(1, len(table) + 1)))
        types, [period_type] = profile.types(), profile.types(PERIOD_TYPE)
        for name, _ in types + [period_type]:
            self.assertRegex(name, r"^[\w.]+$")
        self.assertIn(profile.text(profile, DEFAULT_TYPE), [name for name, _ in types[:len(types) // 2]])

        found = [set() for _ in mappings]  # The numbers of the flags that each should have.
        for location in locations:
            self.assertTrue(1 <= location.number(2) <= len(mappings))
            mapping, lines = mappings[location.number(2) - 1], location.parts(4)
            self.assertTrue(mapping.number(2) <= location.number(3) or mapping.number(2) == 0)
            # Pyroscope drops a sample for the first, and a frame for the second.
            self.assertTrue(lines or location.number(3))
            self.assertTrue(lines or not mapping.number(7))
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
                self.assertRegex(profile.text(label, 1), r"^[A-Za-z_.][A-Za-z0-9_.]*$")
                self.assertFalse(label.number(2) and (label.number(3) or label.number(4)))
                self.assertTrue(profile.text(label, 2) or label.number(3) or profile.text(label, 4))

    def assert_is_stored_whole(self, path):
        events = self.events(path)
        profile = self.export(path)
        self.assert_meets_the_rules(profile)
        self.assertEqual(profile.totals(), [event[column] for column in ("period", "samples") for event in events])
        self.assertEqual(self.events(self.stored), events)

    def test_each_format_of_input(self):
        for name in "folded", "pprof", "gperftools", "perf_script", "perf_file", "otlp", "cpuprofile":
            self.given.write_bytes(seeds()[name][0])
            self.assert_is_stored_whole(self.given)
        self.given.write_bytes(b"a\xff 1\na\xfe 2\n\xed\xa0\x80;\xc0\xaf;\xf4\x90\x80\x80;\xf0\x9f\x98\x80 4\n")
        self.assert_meets_the_rules(self.export(self.given))
        self.assertEqual(self.lines("export", "--to", "folded", "-i", self.stored),
                         ["\\xed\\xa0\\x80;\\xc0\\xaf;\\xf4\\x90\\x80\\x80;\U0001f600 4", "a\\xfe 2", "a\\xff 1"])

    def test_a_real_recording_meets_the_rules(self):
        self.event = "cpu-clock"
        self.record("-g", "sh", "-c", "seq 400000 | sort -R | gzip >/dev/null")
        self.assert_is_stored_whole(self.data)
        self.assert_meets_the_rules(self.export(self.data, "--addresses"))

    @needs_corpus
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

    def timed_recording(self, features=()):
        recording = Recording()
        recording.features.update(features)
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
            entries = self.events(self.stored, key)[0]["entries"]
            self.assertEqual([entry["keys"][key]["name"] for entry in entries],
                             ["make"])

    def test_the_date_is_that_of_the_recordings_clock(self):
        clock = struct.pack("<IIQQ", 1, 1, 1700 * 10**15, 400_000_000)
        self.assertEqual(self.timed_recording({FEATURE_CLOCK_DATA: clock}).number(TIME), 1700 * 10**15 + 600_000_000)

    def test_frames_are_dropped_as_the_file_asks(self):
        def paths(*fields):
            self.data.write_bytes(pprof() + message((STRING, b"le.f|ai"), (STRING, b"leaf"), *fields))
            return sorted(path for path in self.paths("-q", "--inline") if "0x" not in path)

        drop, keep = (7, 11), (8, 12)
        self.assertEqual((paths(), paths(drop), paths(drop, keep)), (["main;leaf"], ["main"], ["main;leaf"]))

    def test_odd_names_are_made_plain_and_come_back(self):
        self.given.write_text("".join(f"app 1 1.0: {period} {name}: 10 f (/a)\n"
                                      for period, name in enumerate(("cpu-clock:u", "cpu_clock_u", "cpu-clock/u"), 1)))
        self.assert_is_stored_whole(self.given)
        profile = Profile(self.stored)
        self.assertEqual(len(set(profile.types())), 6)
        self.assertIn(b"perfhist:format=3", [profile[STRING][index] for index in packed(profile[COMMENT])])

    def test_functions_have_the_line_at_which_they_start(self):
        def starts(profile):
            return {profile.text(function, 2): function.number(5) for function in profile.parts(FUNCTION)}

        app = self.compile(WORK, "-g", "-pie", "-fPIE")
        self.sample_at(app, self.starts(app)["middle"] + 4, self.starts(app)["main"] + 4)
        self.assertEqual(starts(self.export(self.data, "--lines", "--symfs", "/")), {"middle": 6, "main": 7})
        shutil.copy(self.stored, self.given)
        self.assertEqual(starts(self.export(self.given)), {"middle": 6, "main": 7})

    @needs("go", "ld.lld")
    def test_go_names_our_addresses_as_we_do(self):
        source = 'void never(void) { __asm__(".fill 9000,1,0x90"); }\nvoid hot(void) {}\nint main(void) { hot(); }'
        for linker, kind, is_stripped in itertools.product(("bfd", "lld"), ("-pie", "-no-pie"), (False, True)):
            full = self.compile(source, "-g", "-fPIE", kind, f"-fuse-ld={linker}", "-Wl,--build-id", name="full")
            self.tool("objcopy", *["-S"] * is_stripped, full, "app")
            offset = re.search(r"<hot> \(File Offset: (\w+)", output("objdump", "-dF", full))[1]
            build_id = re.search(r"Build ID: (\w+)", output("readelf", "-n", full))[1]
            self.sample_at(self.folder / "app", int(offset, 16) + 1, build_id=build_id)
            for flags in [], ["--addresses"]:
                with self.subTest(linker=linker, kind=kind, is_stripped=is_stripped, flags=flags):
                    self.assert_meets_the_rules(self.export(self.data, *flags))
                    self.assertRegex(self.tool("go", "tool", "pprof", "-symbolize=local", "-top", full, self.stored),
                                     r"100% +hot\n")

    @needs("go")
    def test_go_shows_totals_duration_and_counts_with_no_warning(self):
        self.given.write_bytes((ROOT / "test/read/format-1/lines.pb.gz").read_bytes())
        [(period, count)] = [(event["period"], event["samples"]) for event in self.events(self.given)]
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
            profile = self.export(self.given, "--addresses")
            self.assert_meets_the_rules(profile)
            self.assertEqual((profile[FUNCTION], profile.text(profile.parts(MAPPING)[0], 6)), ([], build_id))
            hottest = self.events(self.stored, "sym")[0]["entries"][0]
            self.assertEqual(hottest["keys"]["symbol"]["name"], "work")
            if shutil.which("go"):
                self.assertRegex(output("go", "tool", "pprof", "-top", self.stored), r"100% +work\n")

    def test_the_kernels_addresses_get_their_names_elsewhere(self):
        recording = Recording()
        recording.kernel_stack("main;work", time=1, period=5)
        self.export(recording.write(self.given), "--addresses")
        kallsyms = recording.write_kallsyms(self.folder / "kallsyms", 0x200000)
        self.assertEqual(self.periods("sym", "-i", self.stored, "--kallsyms", kallsyms), {"work": 5})
