"""Recordings of two builds whose branches, blocks and differences are known exactly."""
import csv
import json
import os
import platform
import shutil
import unittest
from collections import Counter

from harness import PERFHIST, ROOT, output, run, temporary_folder

TOOLS = ROOT / "test/tools"


class KnownBranches(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = temporary_folder(cls)
        if platform.machine() != "x86_64":
            raise unittest.SkipTest("the recorder traces x86-64 only")
        done = run(TOOLS / "record-branches", "--callchain", cls.folder)
        if done.returncode:
            raise unittest.SkipTest(f"the recorder may not trace here: {done.stderr}")
        cls.source = (cls.folder / "demo.c").read_text().splitlines()

    def event(self, *words):
        [event] = json.loads(output(PERFHIST, *words, "--json", cwd=self.folder))["events"]
        return event

    def assert_agrees_with_perf(self, *words):
        if not shutil.which("perf"):
            self.skipTest("perf is not installed")
        environment = os.environ | {"PERFHIST": str(PERFHIST), "PERF_CONFIG": os.devnull}
        output(TOOLS / "parity", *words, cwd=self.folder, env=environment)

    def test_branch_report_agrees_with_perf(self):
        self.assert_agrees_with_perf("report", "--stdio", "-b", "-n", "-i", "old.data")

    def test_report_of_samples_agrees_with_perf(self):
        self.assert_agrees_with_perf("report", "--stdio", "--no-branch-stack", "-i", "old.data")

    def test_source_lines_agree_with_perf(self):
        self.assert_agrees_with_perf("report", "--stdio", "--no-branch-stack", "--no-children", "-g", "none",
                                     "-s", "srcline", "-i", "old.data")

    def test_averages_are_within_a_cycle_of_the_truth(self):
        for build in "old", "new":
            counts, cycles = Counter(), Counter()
            with open(self.folder / f"{build}.tsv") as file:
                for row in csv.DictReader(file, delimiter="\t"):
                    counts[row["last"]] += int(row["count"])
                    cycles[row["last"]] += int(row["cycles"])
            blocks = self.event("report", "--total-cycles", "-i", f"{build}.data")["blocks"]
            ours = {f"{b['end']['function']}+{b['end']['offset']:#x}": b["average_cycles"] for b in blocks}
            hot = [last for last, count in counts.items() if count >= 1000]
            self.assertGreaterEqual(len(hot), 6)
            for last in hot:
                self.assertAlmostEqual(ours[last], cycles[last] / counts[last], delta=1, msg=last)
            for column in "percent", "average_percent":
                self.assertAlmostEqual(sum(block[column] for block in blocks), 100)

    def test_cycles_diff_finds_the_slower_loop_and_lists_unpaired_blocks(self):
        changes = {}
        for block in self.event("diff", "-c", "cycles", "old.data", "new.data")["blocks"]:
            old, new = block["sides"]
            if (new or old)["count"] >= 1000:
                changes[(new or old)["end"]["function"]] = new.get("cycles_diff", "new") if new else "old"
        self.assertAlmostEqual(changes.pop("scale"), 22, delta=1)
        self.assertEqual([changes[name] for name in ("fold", "find_linear", "find_hashed")], [0, "old", "new"])
        self.assertRegex(output(PERFHIST, "diff", "-c", "cycles", "old.data", "new.data", cwd=self.folder),
                         r"\d% +\[demo\.c:\d+ -> demo\.c:\d+\] +\+22 +demo +\[\.\] scale\n")

    def test_stream_diff_has_three_sections_by_every_key(self):
        for key in "function", "srcline", "address":
            event = self.event("diff", "--stream", "--by", key, "old.data", "new.data")

            def functions(section, side):
                return {frame["function"] for item in event[section] for frame in item[side]["frames"]}

            self.assertIn("scale", functions("matched", "new"), key)
            self.assertEqual(functions("baseline_only", "baseline"), {"find_linear"}, key)
            self.assertEqual(functions("new_only", "new"), {"find_hashed"}, key)

    def test_a_history_runs_in_execution_order_after_its_whole_stack(self):
        entries = self.event("report", "--branch-history", "-g", "flat", "-S", "fold", "-i", "old.data")["entries"]
        frames = entries[0]["callchain"][0]["frames"]
        calls = [frame for frame in frames if "cycles" not in frame and "predicted_percent" not in frame]
        self.assertIn("main", [frame["function"] for frame in calls])
        branches = frames[len(calls):]
        self.assertEqual(["cycles" in frame for frame in branches], [True, False] * 3)
        self.assertEqual(branches[-1]["function"], "fold")
        self.assertIn("%", self.source[branches[0]["line"] - 1] + self.source[branches[0]["line"] - 2])
