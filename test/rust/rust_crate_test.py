"""The Rust crate passes its own tests, and serves a host outside the checkout."""
import json
import os
import re
import shutil
import unittest
from pathlib import Path

import doc_host
from harness import BUILD, CC, ROOT, SANITIZED, output, run, temporary_folder

CRATE = ROOT / "capi/rust"
TARGET = BUILD / "test/rust/target"

# The library's own compiler links, with its sanitizers. It adds their runtimes only with the default libraries.
FLAGS = " ".join([f"-Clinker={CC[0]}", "-Cdefault-linker-libraries=yes", *(f"-Clink-arg={flag}" for flag in CC[1:])]
                 if SANITIZED else [])
ENVIRONMENT = os.environ | {"PERFHIST_PREFIX": str(BUILD), "CARGO_TARGET_DIR": str(TARGET), "CARGO_NET_OFFLINE": "true",
                            "RUSTFLAGS": FLAGS, "RUSTDOCFLAGS": FLAGS}


@unittest.skipUnless(shutil.which("cargo"), "cargo is not installed")
class Crate(unittest.TestCase):
    def setUp(self):
        self.folder = temporary_folder(type(self))
        doc_host.create(self.folder, f"path = {json.dumps(str(CRATE))}")

    def test_its_own_tests_pass(self):
        output("cargo", "test", "--locked", cwd=CRATE, env=ENVIRONMENT)

    def test_the_documented_host_runs(self):
        output("cargo", "build", cwd=self.folder, env=ENVIRONMENT)
        doc_host.check(TARGET / "debug/host", self.folder)

    def test_what_the_header_forbids_does_not_compile(self):
        source = Path("refused.rs").read_text()
        (self.folder / "src/main.rs").write_text(source)
        done = run("cargo", "build", "--message-format=short", "--color=never", cwd=self.folder, env=ENVIRONMENT)
        found = set(re.findall(r"^src/main.rs:(\d+):\d+: error\[(\w+)\]", done.stderr, re.MULTILINE))
        expected = {(str(number), line[-5:]) for number, line in enumerate(source.splitlines(), 1) if "// E0" in line}
        self.assertEqual(found, expected, done.stderr)

    def test_what_the_build_lacks_is_named(self):
        failing_cmake = self.folder / "cmake"
        failing_cmake.symlink_to(shutil.which("false"))
        for settings, message in [({"PERFHIST_PREFIX": str(self.folder)}, "has no lib/libperfhist.a"),
                                  ({"PERFHIST_PREFIX": "build"}, "must be an absolute path"),
                                  ({"PERFHIST_PREFIX": "", "PATH": f"{self.folder}:{os.environ['PATH']}"},
                                   str(ROOT / "cmake/setup.sh"))]:
            with self.subTest(message):
                done = run("cargo", "check", "--target-dir", "target", cwd=self.folder, env=ENVIRONMENT | settings)
                self.assertIn(message, done.stderr)
                self.assertNotEqual(done.returncode, 0)
