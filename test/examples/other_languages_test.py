"""The Rust and Go hosts build against an installed library, and print true figures."""
import json
import os
import shutil
import unittest

from harness import BUILD, ROOT, SANITIZED, output, run, temporary_folder


def entries_of(event):
    return {entry["keys"]["symbol"]["name"]: entry for entry in event["entries"]}


@unittest.skipIf(SANITIZED, "a sanitized library cannot be loaded into a plain program")
class Hosts(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = temporary_folder(cls)
        output(os.environ["CMAKE"], "--install", BUILD, "--prefix", cls.folder)
        lib = next(cls.folder.rglob("libperfhist.so")).parent
        cls.environment = os.environ | {"LD_LIBRARY_PATH": str(lib), "PKG_CONFIG_PATH": str(lib / "pkgconfig"),
                                        "RUSTFLAGS": f"-L{lib}", "GOCACHE": str(cls.folder / "go")}

    @unittest.skipUnless(shutil.which("cargo"), "cargo is not installed")
    def test_rust(self):
        command = "cargo", "run", "--quiet", "--offline", "--target-dir", self.folder / "rust"
        options = {"cwd": ROOT / "examples/rust", "env": self.environment}
        report = json.loads(output(*command, "json", **options))
        found = {name: (entry["samples"], entry["period"]) for name, entry in entries_of(report["events"][0]).items()}
        self.assertEqual(found, {"decode": (400, 120000), "serve": (0, 0), "perfhist::checksum": (400, 40000)})
        self.assertIn("unknown format 'svg'", run(*command, "svg", **options).stderr)

    @unittest.skipUnless(shutil.which("go"), "go is not installed")
    def test_go(self):
        report = json.loads(output("go", "run", ".", "json", cwd=ROOT / "examples/go", env=self.environment))
        found = [entries_of(event)[name]["children"]["period"] for event in report["events"]
                 for name in ("main.small", "main.large")]
        self.assertEqual(len(found), 4)
        # Go's collector now and then allocates a little on the stack that it interrupts.
        for period, own in zip(found, [2000, 1000, 2000 * 1024, 1000 * 16384]):
            self.assertTrue(own <= period < 1.05 * own, (period, own))
