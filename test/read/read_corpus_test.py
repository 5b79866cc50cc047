"""Other people's recordings have the number of samples that the corpus's README gives."""
import os
import re
import unittest
from pathlib import Path

from harness import ROOT
from report_case import ReportCase

CORPUS = Path(os.environ.get("PERFHIST_CORPUS", ROOT.parent / "shared/corpus"))
FILE_LAYOUT = b"PERFILE2" + (104).to_bytes(8, "little")
# A record of leader sampling counts once for each member, but only once in the README.
NOT_PLAIN = "zstd|Leader sampling"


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
