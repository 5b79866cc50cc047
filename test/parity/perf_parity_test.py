"""perfhist beside real perf, on a fresh recording, or on the one that $PERFHIST_RECORDING names."""
import os
import re
import shutil
import unittest
from collections import Counter
from pathlib import Path

from harness import CXX, PERFHIST, ROOT, output, run, temporary_folder

TOOLS = ROOT / "test/tools"
FRAME = re.compile(r"\s*([0-9a-f]+) (.*) \((.*)\)")
ADDRESS = re.compile(r"(?<![^;])(0x[0-9a-f]+|0+)(?![^;])")


def record(folder):
    command = ["perf", "record", "-q", "-N", "-e", "cpu-clock", "-F", "4000", "-g", "-o"]
    probe = run(*command, folder / "probe.data", "true")
    if probe.returncode:
        raise unittest.SkipTest(f"perf may not record here: {probe.stderr}")
    output(*CXX, "-O1", "-g", "-fno-inline", "-fno-omit-frame-pointer", "-pthread", "-xc++", "-", "-o",
           folder / "service", input=output(TOOLS / "make-service", "1", "14", "8"))
    output(*command, folder / "service.data", folder / "service", "80000")
    return folder / "service.data"


def paths_by_perf_script(recording):
    """(folded path, period) of each distinct path. Frames with no symbol differ by address."""
    periods = Counter()
    script = output("perf", "script", "-i", recording, "--no-inline", "-F", "period,ip,sym,dso")
    for sample in script.strip().split("\n\n"):
        period, *lines = sample.splitlines()
        frames = [FRAME.fullmatch(line).groups() for line in reversed(lines)]
        path = tuple((name, dso, address if name == "[unknown]" else "") for address, name, dso in frames)
        periods[path] += int(period)
    return [(";".join(name for name, _, _ in path), period) for path, period in periods.most_common()]


class BesidePerf(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        if not shutil.which("perf"):
            raise unittest.SkipTest("perf is not installed")
        os.environ.update(PERFHIST=str(PERFHIST), PERF_CONFIG=os.devnull)
        cls.recording = Path(os.environ.get("PERFHIST_RECORDING") or record(temporary_folder(cls)))

    def assert_report_agrees(self, *flags):
        verdict = output(TOOLS / "parity", "report", "-i", self.recording, "--stdio", *flags)
        self.assertRegex(verdict, r"^(\d+) of \1 entries agree")

    def test_default_report(self):
        self.assert_report_agrees()

    def test_report_without_children(self):
        self.assert_report_agrees("--no-children")

    def test_report_by_command_and_object(self):
        self.assert_report_agrees("-g", "none", "-s", "comm,dso", "-n")

    def test_folded_report(self):
        self.assert_report_agrees("--no-children", "-g", "folded,0.1,caller")

    def test_ten_hottest_streams_equal_a_count_from_perf_script(self):
        expected = paths_by_perf_script(self.recording)
        lines = output(PERFHIST, "streams", "-i", self.recording, "--folded", "-n", "10").splitlines()
        streams = [(ADDRESS.sub("[unknown]", path), int(period))
                   for path, period in (line.rsplit(" ", 1) for line in lines)]
        self.assertEqual(len(streams), 10)
        # Which of several equally hot paths comes first is free.
        self.assertEqual([period for _, period in streams], [period for _, period in expected[:10]])
        self.assertEqual(Counter(streams) - Counter(expected), Counter())

    def test_demo_prints_the_hottest_symbol_and_then_streams(self):
        text = output(ROOT / "examples/demo.sh", self.recording.name, cwd=self.recording.parent)
        report, streams = text.split("$ perfhist streams")
        flat = output("perf", "report", "-i", self.recording, "--stdio", "-q", "--no-children", "-g", "none")
        self.assertIn(" ".join(flat.strip().splitlines()[0].split()), " ".join(report.split()))
        hottest_path, _ = paths_by_perf_script(self.recording)[0]
        self.assertIn(hottest_path.split(";")[-1], streams)
