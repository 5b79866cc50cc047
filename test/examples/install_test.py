"""An installed tree works after it is moved."""
import os
import re
import unittest
from pathlib import Path

from embedders_test import QUICKSTART_OUTPUT
from harness import BUILD, CC, ROOT, output, temporary_folder


class MovedInstall(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = temporary_folder(cls)
        output(os.environ["CMAKE"], "--install", BUILD, "--prefix", folder / "first")
        cls.prefix = (folder / "first").rename(folder / "moved here")
        cls.library = next(cls.prefix.rglob("libperfhist.so"))

    def test_command_runs_on_the_library_beside_it(self):
        command = self.prefix / "bin/perfhist"
        self.assertIn(os.environ["PERFHIST_VERSION"], output(command, "--version"))
        loaded = re.search(r"libperfhist\.so\S* => (.*) \(", output("ldd", command))[1]
        self.assertEqual(Path(loaded).resolve(), self.library.resolve())

    def test_a_c_program_builds_against_it(self):
        program, libraries = self.prefix / "quickstart", self.library.parent
        output(*CC, ROOT / "examples/quickstart.c", "-I", self.prefix / "include", "-L", libraries,
               f"-Wl,-rpath,{libraries}", "-lperfhist", "-o", program)
        self.assertEqual(output(program), QUICKSTART_OUTPUT)
