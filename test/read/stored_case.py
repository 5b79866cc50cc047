"""What the tests of stored profiles share."""
import json
import os
import unittest
from pathlib import Path

from harness import ROOT
from program_case import ProgramCase

CORPUS = Path(os.environ.get("PERFHIST_CORPUS", ROOT.parent / "shared/corpus"))
needs_corpus = unittest.skipUnless(CORPUS.is_dir(), f"no corpus at {CORPUS}; set PERFHIST_CORPUS")


class StoredCase(ProgramCase):
    """A subclass sets `format`, and the `decoder` of a file in it."""

    def setUp(self):
        super().setUp()
        self.given, self.stored = self.folder / "given", self.folder / "stored"

    def export(self, path, *flags):
        self.output("export", "-q", "--to", self.format, "-i", path, "-o", self.stored, *flags)
        return self.decoder(self.stored)

    def events(self, path, sort="comm,dso,sym"):
        """Each event's totals and rows. Rows that tie may come in any order."""
        report = self.output("report", "-q", "--json", "-i", path, "-g", "none", "--no-branch-stack", "--children",
                             "-s", sort)
        return [{key: event[key] for key in ("name", "period", "samples")}
                | {"entries": sorted(event["entries"], key=lambda entry: (-entry["period"], str(entry)))}
                for event in json.loads(report)["events"]]
