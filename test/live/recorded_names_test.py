"""Recordings get true names too."""
import json
import os
import resource
import shutil
import struct
import unittest

from harness import BUILD, PERFHIST, SANITIZED, output, run, temporary_folder
from perf_data import BASIC, CALLCHAIN, CONTEXT_USER, MISC_MMAP_BUILD_ID, USER, Event, Recording

BUILDS = BUILD / "test/live/builds"
START = 0x400000


def build_id_of(path):
    return output("readelf", "-n", path).split("Build ID: ")[1].split()[0]


class RecordedNames(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = temporary_folder(cls)
        cls.function = START + int(output(BUILDS / "sha1/alpha", "0").split()[2], 16)

    def rows(self, recording, *flags):
        done = run(PERFHIST, "report", "--json", "-i", recording.write(self.folder / "perf.data"), *flags)
        self.warnings = done.stderr
        return json.loads(done.stdout)["events"][0]["entries"]

    def names(self, recording):
        return [(row["keys"]["dso"], row["keys"]["symbol"]["name"], row["period"]) for row in self.rows(recording)]

    def test_a_return_address_belongs_to_the_function_before_it(self):
        symbols = [line.split() for line in output("nm", "-nS", BUILDS / "sha1/alpha").splitlines()]
        end = next(START + int(words[0], 16) + int(words[1], 16) for words in symbols if words[-1] == "alpha")
        recording = Recording(Event(sample_type=BASIC | CALLCHAIN))
        recording.mmap(1, START, 0x10000, str(BUILDS / "sha1/alpha"))
        recording.sample(end + 16, time=1, callchain=[CONTEXT_USER, end + 16, end])
        path = recording.write(self.folder / "perf.data")
        self.assertEqual(output(PERFHIST, "export", "--to", "folded", "-i", path), "alpha;main 1\n")

    def test_a_deleted_file_is_its_path_and_another_build_there_has_no_say(self):
        app = shutil.copy(BUILDS / "sha1/alpha", self.folder / "app")
        recording = Recording()
        for pid, build in (1, "omega"), (2, "alpha"):
            recording.mmap2(pid, START, 0x10000, f"{app} (deleted)", build_id=build_id_of(BUILDS / "sha1" / build))
            recording.sample(self.function, pid=pid, time=1, period=pid)
        self.assertEqual(self.names(recording), [("app", "alpha", 2), ("app", None, 1)])
        self.assertIn("no symbols from", self.warnings)

    def test_a_device_that_the_kernel_flags_as_a_build_id_is_still_a_device(self):
        for device, generation in ((0, 45), 0), ((254, 0), 0), ((259, 3), 0), ((8, 1), 7), ((8, 1), 0), ((7, 3), 0):
            names = []
            for mode in USER, USER | MISC_MMAP_BUILD_ID:
                recording = Recording()
                recording.mmap2(1, START, 0x10000, str(BUILDS / "sha1/alpha"), mode=mode, device=device,
                                generation=generation)
                recording.sample(self.function, time=1, period=1)
                names += self.names(recording)
            self.assertEqual(names, [("alpha", "alpha", 1)] * 2)

    def test_a_build_id_with_junk_in_its_padding_is_still_a_build_id(self):
        for build, name in ("alpha", "alpha"), ("omega", None):
            size_and_id = b"\x14\xaa\xbb\xcc" + bytes.fromhex(build_id_of(BUILDS / "sha1" / build))
            major, minor, inode, generation = struct.unpack("=IIQQ", size_and_id)
            recording = Recording()
            recording.mmap2(1, START, 0x10000, str(BUILDS / "sha1/alpha"), mode=USER | MISC_MMAP_BUILD_ID,
                            device=(major, minor), inode=inode, generation=generation)
            recording.sample(self.function, time=1, period=1)
            self.assertEqual(self.names(recording), [("alpha", name, 1)])

    def test_source_files_of_one_base_name_can_be_told_apart(self):
        path = self.folder / "script.txt"
        path.write_text("".join(f"app 1 1.0: {period} cycles:\n\t10 {part}+0x1 (/app)\n  /src/{part}/util.c:3\n\n"
                                for period, part in ((3, "db"), (1, "web"))))
        text = output(PERFHIST, "report", "-q", "--no-children", "-g", "none", "-s", "srcfile", "-i", path)
        self.assertEqual(text.split(), ["75.00%", "db/util.c", "25.00%", "web/util.c"])

    def test_many_binaries_give_one_report_for_any_jobs_and_few_descriptors(self):
        count = 300 if SANITIZED else 5000
        original, old_id = (BUILDS / "sha1/alpha").read_bytes(), bytes.fromhex(build_id_of(BUILDS / "sha1/alpha"))
        recording = Recording()
        for number in range(1, count + 1):
            path, build_id = self.folder / f"app{number}", f"{number:040x}"
            path.write_bytes(original.replace(old_id, bytes.fromhex(build_id)).replace(b"alpha", b"f%04d" % number))
            recording.mmap2(number, START, 0x10000, os.fspath(path), build_id=build_id)
            recording.sample(self.function, pid=number, time=number, period=number)
        path = recording.write(self.folder / "many.data")
        expected = [word for number in range(count, 0, -1) for word in (str(number), "[.]", f"f{number:04}", "app.c")]
        for jobs in "1", "2", "64":
            done = run(PERFHIST, "report", "-q", "-F", "period,sym,srcfile", "-s", "period", "--jobs", jobs, "-i", path,
                       preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
            self.assertEqual(done.stderr, "")
            self.assertTrue(done.stdout.split() == expected, done.stdout[:500])
