"""Binaries change at random moments while they are sampled. No sample gets another build's name, and files that
are left alone keep theirs. Each process's name says which build it is."""
import json
import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

import churn
from churn import NAMES, install
from harness import BUILD, FULL, PERFHIST, output, run

SEEDS = range(12 if FULL else 1)


class Swaps(unittest.TestCase):
    def prepare(self, style, seed, keeps_times=True):
        """Returns the command to sample."""
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder, builds = Path(folder.name), BUILD / "test/live/builds" / style
        self.environment = os.environ | {"HOME": folder.name}
        for name in ["calm", "copied"] + [f"busy{number}" for number in range(12)]:
            shutil.copy(builds / "alpha", self.folder / name)
        return [sys.executable, "-B", churn.__file__, self.folder, builds, str(seed), str(int(keeps_times))]

    def check(self, report, kept):
        seen = {}
        for entry in json.loads(report)["events"][0]["entries"]:
            keys = entry["keys"]
            build, dso, name = keys["comm"].split(":")[0], keys["dso"], keys["symbol"]["name"]
            if build in NAMES and dso.startswith(("busy", "calm", "copied")):
                self.assertNotIn(name, set(NAMES) - {build}, entry)
                seen.setdefault(dso, set()).add(name)
        self.assertGreater(len(seen), 8)
        for dso in kept:
            self.assertIn("alpha", seen[dso], dso)

    @unittest.skipUnless(shutil.which("perf"), "needs perf")
    def test_in_recordings(self):
        # perf's cache links each file at the end, which hides whether its time was set back before.
        for seed, (style, flags) in ((seed, way) for seed in SEEDS for way in
                                     [("sha1", ["-N"]), ("sha1", []), ("none", ["-N", "-k", "mono"])]):
            with self.subTest(seed=seed, style=style, flags=flags):
                command = self.prepare(style, seed, keeps_times="-N" in flags)
                data = self.folder / "perf.data"
                record = ["perf", "record", "--no-bpf-event", "-e", "cpu-clock:u", *flags, "-o", data]
                if run(*record, "true", env=self.environment).returncode:
                    self.skipTest("perf may not record here")
                output(*record, *command, env=self.environment)
                install(self.folder / "copied", self.folder / "copied")
                report = output(PERFHIST, "report", "--json", "-s", "comm,dso,symbol", "-i", data, env=self.environment)
                self.check(report, ["calm", "copied"] if style == "sha1" else ["calm"])

    def test_in_top(self):
        for seed, style in ((seed, style) for seed in SEEDS for style in ("sha1", "none", "same")):
            with self.subTest(seed=seed, style=style):
                done = run(PERFHIST, "top", "-q", "--json", "-d", "600", "-E", "10000", "-s", "comm,dso,symbol", "--",
                           *self.prepare(style, seed), env=self.environment)
                if "not allowed to sample" in done.stderr or "perf_event_open" in done.stderr:
                    self.skipTest("perf_event_open is refused")
                self.check(done.stdout, ["calm", "copied"])
