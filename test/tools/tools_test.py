"""`parity` tells a real difference from a free one."""
import os
import unittest

from harness import ROOT, run, temporary_folder

HOT = "    60.00%  app  [.] hot\n            |\n            ---main\n               hot\n"
WARM = "    20.00%  app  [.] warm\n"
TIED = "    20.00%  app  [.] tied\n"


class Parity(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = temporary_folder(cls)

    def agrees(self, ours, theirs=HOT + WARM + TIED):
        programs = {}
        for variable, text in {"PERFHIST": ours, "PERF": theirs}.items():
            programs[variable] = self.folder / variable
            programs[variable].write_text(f"#!/bin/sh\ncat <<'END'\n{text}END\n")
            programs[variable].chmod(0o755)
        return run(ROOT / "test/tools/parity", "report", env={**os.environ, **programs}).returncode == 0

    def test_comments_widths_and_the_order_of_ties_are_free(self):
        self.assertTrue(self.agrees("# Samples\n" + HOT + TIED + WARM.replace("app", "app   ")))

    def test_figures_graphs_rows_and_order_are_not(self):
        self.assertFalse(self.agrees(HOT.replace("60.00", "60.01") + WARM + TIED))
        self.assertFalse(self.agrees(HOT.replace("main", "start") + WARM + TIED))
        self.assertFalse(self.agrees(HOT + WARM))
        self.assertFalse(self.agrees(WARM + HOT + TIED))

    def test_two_empty_reports_do_not_agree(self):
        self.assertFalse(self.agrees("", ""))
