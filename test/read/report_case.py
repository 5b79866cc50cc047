"""Runs `report --stdio` on a recording and reads its tables. $PERFHIST overrides the program."""
import os
import re
import unittest

from harness import PERFHIST, run, temporary_folder

PROGRAM = os.environ.get("PERFHIST", PERFHIST)


def tables_of(text):
    """{event: {keys: period}}. The keys of a row are joined by spaces, and symbols lose their mark."""
    tables = {}
    for line in text.splitlines():
        if event := re.match(r"# Samples: .* of event '(.*)'", line):
            table = tables[event[1]] = {}
        elif line.strip() and not line.startswith("#"):
            _, period, *keys = (re.sub(r"^\[.\] ", "", cell.strip()) for cell in line.split("|"))
            assert " ".join(keys) not in table, f"a row stands twice:\n{text}"
            table[" ".join(keys)] = int(period)
    return tables


class ReportCase(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.folder = temporary_folder(cls)
        cls.path = cls.folder / "input.data"

    def report(self, path, *flags):
        """The empty --symfs keeps this machine's binaries out."""
        return run(PROGRAM, "report", "--stdio", "-f", "-i", path, "--symfs", self.folder, *flags, timeout=60)

    def text(self, recording, *flags, shift=0):
        kallsyms = recording.write_kallsyms(self.folder / "kallsyms", shift)
        done = self.report(recording.write(self.path), "--kallsyms", kallsyms, *flags)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    @staticmethod
    def table_flags(sort):
        return "-s", sort, "--no-children", "-g", "none", "--show-total-period", "-t", "|"

    def tables(self, recording, sort, **options):
        return tables_of(self.text(recording, *self.table_flags(sort), **options))

    def table(self, recording, sort, **options):
        [table] = self.tables(recording, sort, **options).values()
        return table
