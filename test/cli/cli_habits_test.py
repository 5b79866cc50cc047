"""What perf's users are used to."""
import csv
import re
import subprocess

import perf_data as perf
from command_case import PERFHIST, recording_of
from harness import ROOT
from program_case import ProgramCase


class Habits(ProgramCase):
    def test_the_start_of_a_long_flag(self):
        self.use(recording_of({"main;work": 3, "main": 1}))
        self.assertEqual(self.rows("--no-child", "--comm=app", "--sor", "sym"), ["75.00% [k] work", "25.00% [k] main"])
        self.assertEqual(self.rows("--no-child", "-s", "sym", "--focus", "--no-ch|work"), ["75.00% [k] work"])
        self.assert_fails(2, "could be", "report", "--no")

    def test_a_flag_that_we_lack_is_not_the_start_of_another(self):
        section = (ROOT / "docs/differences.md").read_text().split("## Flags that we lack")[1]
        lacked = re.findall(r"`(--[\w-]+)`", section)
        for command in "report", "top", "diff":
            own = set(re.findall(r"--[\w-]+", self.output(command, "--help")))
            for flag in set(lacked) - own:
                self.assert_fails(2, flag, command, flag, "-i", "none")

    def test_keys_of_sizes_and_sockets(self):
        app = self.compile('__asm__(".text; work: .skip 57; .type work, @function; .size work, 57"); int main() {}',
                           "-pie", "-fPIE")
        recording = perf.Recording(perf.Event(sample_type=perf.BASIC | perf.CPU))
        recording.mmap(1, 0x100000, 0x3000, str(app))
        recording.features[7] = recording.pack("II", 2, 2)
        recording.features[13] = recording.pack("6I", 0, 0, 0, 0, 1, 3)
        recording.sample(0x100000 + self.starts(app)["work"], time=1, cpu=1, period=3)
        recording.sample(0x10, time=1, cpu=0)
        recording.write(self.data)
        self.assertEqual(self.rows("-s", "symbol_size dso_size  socket"),
                         ["75.00% 57 12288 003", "25.00% unknown unknown 000"])

    def test_a_pipe_is_read_if_there_is_no_perf_data(self):
        def report():
            done = subprocess.run([PERFHIST, "report", "-s", "sym", "--stdio"], cwd=self.folder, input="today 1\n",
                                  capture_output=True, text=True, check=True)
            return re.findall(r"\[\.\] (\w+)", done.stdout), "-i -" in done.stderr

        self.assertEqual(report(), (["today"], False))
        self.data.write_text("yesterday 1\n")
        self.assertEqual(report(), (["yesterday"], True))

    def test_names_stay_text_for_a_spreadsheet(self):
        recording = perf.Recording()
        for pid, name in enumerate(["plain", '"quoted', "@SUM(A1)", "=1+1", "-2+3", "a,+b"], 1):
            recording.comm(pid, name)
            recording.sample(0x10, pid=pid, period=pid, time=1)
        recording.write(self.data)
        rows = list(csv.reader(self.lines("report", "-q", "-t", ",", "-s", "comm"), strict=True))
        self.assertEqual([row[1] for row in rows], ["a.+b", "'-2+3", "'=1+1", "'@SUM(A1)", r"\x22quoted", "plain"])
        self.assertEqual(rows[0][0], " 28.57% ")

    def test_rename_warns_of_a_name_that_no_binary_has(self):
        self.use(recording_of({"main": 1}))
        self.assertRegex(self.perfhist("diff", "--rename", "nosuch=[kernel.kallsyms]", "perf.data", "perf.data").stderr,
                         "^[^\n]*--rename names nosuch,[^\n]*\n$")

    def test_top_says_that_its_command_failed(self):
        self.record("true")
        done = self.perfhist("top", "-q", "--", "sh", "-c", "exit 3")
        self.assertEqual((done.returncode, done.stderr), (0, "perfhist: 'sh' failed with exit code 3\n"))
