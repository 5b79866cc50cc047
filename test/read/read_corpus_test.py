"""Other people's recordings have the number of samples that the corpus's README gives."""
import os
import re
import shutil
import unittest
from collections import Counter
from pathlib import Path

from harness import ROOT, output
from report_case import ReportCase

CORPUS = Path(os.environ.get("PERFHIST_CORPUS", ROOT.parent / "shared/corpus"))
FILE_LAYOUT = b"PERFILE2" + (104).to_bytes(8, "little")
# A record of leader sampling counts once for each member, but only once in the README.
NOT_PLAIN = "zstd|Leader sampling"


def counts_of(table):
    """{keys: samples} of a table whose first column is the count."""
    counts = Counter()
    for count, *keys in (line.split("|") for line in table.splitlines() if "|" in line):
        counts[tuple(key.strip() for key in keys)] += int(count)
    return counts


@unittest.skipUnless(CORPUS.is_dir(), f"no corpus at {CORPUS}; set PERFHIST_CORPUS")
class Corpus(ReportCase):
    def plain_recordings(self):
        """Recordings with branch stacks have a second count, and so do not match."""
        readme = (CORPUS / "README.md").read_text(encoding="utf-8")
        rows = re.findall(r"^\| `(.+?)` \|.+?\|(.+?)\| (\d+)(?: \\\*)? \|", readme, re.M)
        for name, purpose, count in rows:
            path = CORPUS / "perf-data" / name
            if path.exists() and path.read_bytes().startswith(FILE_LAYOUT):
                if not re.search(NOT_PLAIN, purpose):
                    yield path, int(count)

    def test_sample_counts(self):
        recordings = list(self.plain_recordings())
        self.assertGreaterEqual(len(recordings), 25)
        for path, count in recordings:
            with self.subTest(path.name):
                done = self.report(path, "-n", "-s", "comm,dso", "--no-children", "-g", "none", "-t", "|")
                self.assertEqual(done.returncode, 0, done.stderr)
                rows = [line.split("|") for line in done.stdout.splitlines() if re.match(r" *\d", line)]
                self.assertEqual(sum(int(number) for row in rows for number in row[1].split()), count)

    @unittest.skipUnless(shutil.which("perf"), "perf is not installed")
    def test_branch_counts_are_those_of_perf_less_its_empty_slots(self):
        flags = "-b", "-q", "-F", "sample,comm,dso_from,dso_to", "-s", "comm,dso_from,dso_to", "-t", "|"
        paths = sorted(CORPUS.glob("perf-data/*branch*"))
        self.assertEqual(len(paths), 4)
        for path in paths:
            with self.subTest(path.name):
                perf = ["-f", "-i", path, "--symfs", self.folder]
                theirs = counts_of(output("perf", "report", "--stdio", *perf, *flags, "-w", "20,99,99,99"))
                empty = output("perf", "script", *perf, "-F", "brstack").count(" 0x0/0x0/")
                ours = counts_of(self.report(path, *flags).stdout)
                self.assertEqual(ours - theirs, Counter())
                self.assertEqual((theirs - ours).total(), empty)
