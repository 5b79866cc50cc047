"""Wrong usage, bad files, hostile names and failing output."""

import json
import os

from command_case import CommandCase, recording_of


class Usage(CommandCase):
    def test_help_has_examples(self):
        self.assertIn("perfhist streams", self.output("--help"))
        for command in ("report", "streams"):
            self.assertRegex(self.output(command, "--help"), f"(?s)--json.*Examples:\n  perfhist {command}")

    def test_version(self):
        self.assertRegex(self.output("--version"), r"^perfhist \d+\.\d+\.\d+\n$")

    def test_wrong_usage_is_named_before_the_file_is_opened(self):
        for cause, *words in [
            ("report",),
            ("record", "record"),
            ("--gtk", "report", "--gtk"),
            ("-D", "report", "-nD"),
            ("--itrace", "report", "--itrace=i"),
            ("-i", "report", "other.data"),
            ("--input", "report", "-i"),
            ("colour", "report", "-s", "comm,colour"),
            ("colour", "report", "-F", "colour"),
            ("empty", "report", "-s", ","),
            ("sideways", "report", "-g", "graph,sideways"),
            ("third", "report", "-g", "1,2,3"),
            ("101", "report", "--percent-limit", "101"),
            ("nan", "report", "--percent-limit", "nan"),
            ("--max-stack", "report", "--max-stack", "0"),
            ("1h", "report", "--time-quantum", "1h"),
            ("dot", "report", "-t", "."),
            ("a(b", "report", "-p", "a(b"),
            ("a(b", "streams", "-x", "-p", "a(b"),
            ("-x", "streams", "-p", "main"),
            ("-1", "streams", "-n", "-1"),
            ("4294967296", "streams", "-n", "4294967296"),
            ("--folded", "streams", "--folded", "--json"),
        ]:
            with self.subTest(words):
                self.assert_fails(2, cause, *words)


class BadFiles(CommandCase):
    def test_a_missing_empty_or_foreign_file_is_named_with_the_cause(self):
        (self.folder / "nothing").write_bytes(b"")
        (self.folder / "picture").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(200))
        for command in ("report", "streams"):
            self.assert_fails(1, "No such file", command)
            self.assert_fails(1, "empty", command, "-i", "nothing")
            self.assert_fails(1, "picture", command, "-i", "picture")

    def test_a_truncated_file_gives_what_was_whole_and_fails(self):
        recording = recording_of({"whole": 7, "cut": 9})
        self.use(recording)
        data = self.data.read_bytes()
        self.data.write_bytes(data[:data.index(recording.records[-1]) + 12])
        done = self.perfhist("streams", "--folded", "-q")
        self.assertEqual((done.returncode, done.stdout), (1, "whole 7\n"))
        self.assertIn("perf.data", done.stderr)
        done = self.perfhist("report", "--json")
        document = json.loads(done.stdout)
        self.assertEqual((done.returncode, document["truncated"], document["events"][0]["period"]),
                         (1, True, 7))

    def test_a_file_without_samples_says_so(self):
        self.use(recording_of({}))
        done = self.perfhist("report", "--json")
        self.assertEqual((done.returncode, json.loads(done.stdout)["events"]), (0, []))
        self.assertIn("no samples", done.stderr)

    def test_a_missing_binary_is_a_warning_unless_quiet(self):
        recording = recording_of({})
        recording.mmap2(1, 0x1000, 0x1000, str(self.folder / "gone.so"))
        recording.sample(0x1100, time=10)
        self.use(recording)
        self.assertIn("gone.so", self.perfhist("report").stderr)
        self.assertEqual(self.perfhist("report", "-q").stderr, "")

    def test_the_missing_binaries_with_the_most_samples_are_named_first(self):
        recording = recording_of({})
        for number, period in enumerate((1, 4, 2, 5, 3), 1):
            recording.mmap2(1, 0x1000 * number, 0x1000, str(self.folder / f"gone{period}.so"))
            recording.sample(0x1000 * number, time=10, period=period)
        self.use(recording)
        self.assertRegex(self.perfhist("report").stderr, r"gone5.*\n.*gone4.*\n.*gone3.*\n.*and 2 more")


class Names(CommandCase):
    def test_control_characters_and_invalid_utf8_are_escaped(self):
        self.use(recording_of({"a\x1b[2Jb": 1}, comm=b'\n\xff\xc2\x9b"\\\xe2\x80\xae'))
        self.assertEqual(self.rows("-F", "comm"), [r'\x0a\xff\xc2\x9b"\\xe2\x80\xae'])
        for words in (["report"], ["report", "-g", "folded"], ["streams"], ["streams", "--folded"]):
            text = self.output(*words)
            self.assertIn(r"a\x1b[2Jb", text)
            self.assertNotIn("\x1b", text)

    def test_json_keeps_them_as_text(self):
        self.use(recording_of({"f": 1}, comm=b'\x1b\xff\xc2\x9b"\\'))
        self.assertTrue(self.output("report", "--json").isascii())
        self.assertEqual(self.json("report")["events"][0]["entries"][0]["keys"]["comm"], '\x1b\ufffd\x9b"\\')

    def test_messages_are_escaped(self):
        self.assert_fails(1, r"a\x1bb", "report", "-i", "a\x1bb")
        self.assert_fails(2, r"a\x1bb", "report", "-s", "a\x1bb")

    def test_columns_follow_display_width(self):
        recording = recording_of({"f": 2}, comm="日本語版")
        recording.comm(2, "e\u0301")
        recording.kernel_stack("f", pid=2, time=10)
        self.use(recording)
        self.assertEqual(self.lines("report", "-q", "-g", "none", "-F", "period,comm,sym"),
                         ["             2  日本語版  [k] f", "             1  e\u0301         [k] f"])


class FailingOutput(CommandCase):
    def setUp(self):
        super().setUp()
        self.use(recording_of({"f": 1}))

    def test_a_closed_pipe_is_quiet(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for command in ("report", "streams"):
            done = self.perfhist(command, stdout=writer)
            self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "wb") as full:
            for words in (["report"], ["streams", "--json"], ["report", "--help"]):
                done = self.perfhist(*words, stdout=full)
                self.assertEqual(done.returncode, 1)
                self.assertIn("No space left", done.stderr)
