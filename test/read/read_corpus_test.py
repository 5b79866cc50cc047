"""Other people's profiles have the totals that the corpus's README gives, and agree with perf."""
import json
import os
import re
import shutil
import unittest
from collections import Counter
from pathlib import Path

from harness import ROOT, output
from report_case import PROGRAM, ReportCase

CORPUS = Path(os.environ.get("PERFHIST_CORPUS", ROOT.parent / "shared/corpus"))
BROKEN_IN_PERF = {"perf.data.true.v1", "perf.data.intel_pt-4.14"}  # No samples; tables decoded from a trace.


def listed(folder):
    """The path and the cells of each file of a section of the README."""
    for line in (CORPUS / "README.md").read_text(encoding="utf-8").splitlines():
        if (row := re.match(r"\| `(.+?)` \|", line)) and (CORPUS / folder / row[1]).exists():
            yield CORPUS / folder / row[1], [cell.strip() for cell in line.split("|")[2:-1]]


def counts_of(table):
    """{keys: samples} of a table whose first column is the count."""
    counts = Counter()
    for count, *keys in (line.split("|") for line in table.splitlines() if "|" in line):
        counts[tuple(key.strip() for key in keys)] += int(count)
    return counts


@unittest.skipUnless(CORPUS.is_dir(), f"no corpus at {CORPUS}; set PERFHIST_CORPUS")
class Corpus(ReportCase):
    def document(self, path, *flags):
        done = self.report(path, "--json", "-g", "none", "-s", "dso", *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def test_no_file_is_left_out(self):
        for folder in "perf-data", "pprof", "folded", "perf-script":
            self.assertEqual({path for path, _ in listed(folder)}, set((CORPUS / folder).iterdir()))

    def test_sample_counts(self):
        for path, (_, purpose, count, _) in listed("perf-data"):
            with self.subTest(path.name):
                events = self.document(path, "--no-branch-stack")["events"]
                # A record of leader sampling counts for each member.
                counted = events[:1] if "Leader sampling" in purpose else events
                self.assertEqual(sum(event["samples"] for event in counted), int(count.split()[0]))

    def test_totals_of_other_formats(self):
        for path, (_, _, totals, _) in listed("pprof"):
            self.assertEqual([f"{e['name']}/{e['unit']} {e['period']}" for e in self.document(path)["events"]],
                             totals.split("; ")[1:])
        for path, (_, _, total, _) in listed("folded"):
            self.assertEqual(self.document(path)["events"][0]["period"], int(total.split()[0]))
        for path, (_, _, totals, _) in listed("perf-script"):
            ours = [f"{e['name']} {e['samples']}" + f" (period sum {e['period']})" * ("period" in totals)
                    for e in self.document(path)["events"]]
            self.assertEqual(ours, totals.split("; "))

    def test_exporting_and_reading_back_changes_no_row(self):
        stored = self.folder / "stored"
        flags = "-q", "-n", "-s", "sym", "-g", "none", "--no-group", "--no-branch-stack", "--no-children"
        for path in sorted(CORPUS.glob("*/*")):
            with self.subTest(path.name):
                output(PROGRAM, "export", "-i", path, "--symfs", self.folder, "--to", "pprof", "-o", stored)
                rows = [sorted(self.report(file, *flags).stdout.splitlines()) for file in (stored, path)]
                self.assertEqual(*rows)

    @unittest.skipUnless(shutil.which("perf"), "perf is not installed")
    def test_commands_and_objects_agree_with_perf(self):
        flags = "-q", "-n", "-s", "comm,dso", "-g", "none", "--no-children", "--no-branch-stack"
        for path, (_, _, _, is_read) in listed("perf-data"):
            if is_read.startswith("yes") and path.name not in BROKEN_IN_PERF:
                with self.subTest(path.name):
                    # perf cuts a name short unless it is given the width.
                    theirs = output("perf", "report", "--stdio", "-f", "-i", path, "--symfs", self.folder, *flags,
                                    "-w", "0,0,99,99")
                    ours = self.report(path, *flags).stdout
                    self.assertEqual(*(sorted(line.split() for line in text.splitlines() if line.strip())
                                       for text in (ours, theirs)))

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
