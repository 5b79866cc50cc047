"""The Go host builds against an installed library, and prints true figures."""
import json
import os
import shutil
import unittest

from harness import BUILD, ROOT, loading_environment, output, run, temporary_folder


def entries_of(event):
    return {entry["keys"]["symbol"]["name"]: entry for entry in event["entries"]}


class Hosts(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = temporary_folder(cls)
        output(os.environ["CMAKE"], "--install", BUILD, "--prefix", cls.folder)
        lib = next(cls.folder.rglob("libperfhist.so")).parent
        paths = {"LD_LIBRARY_PATH": str(lib), "PKG_CONFIG_PATH": str(lib / "pkgconfig")}
        cls.building, cls.running = os.environ | paths, loading_environment() | paths

    @unittest.skipUnless(shutil.which("go"), "go is not installed")
    def test_go(self):
        # Go's cache sees neither our header nor pkg-config's flags change, but a new folder in CGO_CPPFLAGS it does.
        output("go", "build", "-buildvcs=false", "-o", self.folder / "go", cwd=ROOT / "examples/go",
               env=self.building | {"CGO_CPPFLAGS": f"-I{self.folder}"})
        report = json.loads(output(self.folder / "go", "json", env=self.running))
        found = [entries_of(event)[name]["children"]["period"] for event in report["events"]
                 for name in ("main.small", "main.large")]
        self.assertEqual(len(found), 4)
        # Go's collector now and then allocates a little on the stack that it interrupts.
        for period, own in zip(found, [2000, 1000, 2000 * 1024, 1000 * 16384]):
            self.assertTrue(own <= period < 1.05 * own, (period, own))
        self.assertIn("unknown format 'svg'", run(self.folder / "go", "svg", env=self.running).stderr)
