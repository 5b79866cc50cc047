"""examples/demo.sh, run from another folder. Its report of a recording is checked in test/parity."""
import unittest

from harness import ROOT, output, run, temporary_folder

DEMO = ROOT / "examples/demo.sh"


class Demo(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = temporary_folder(cls)

    def test_with_no_file_it_profiles_the_bundled_workload(self):
        text = output(DEMO, cwd=self.folder)
        self.assertTrue(text.startswith("# 400 samples"), text)
        self.assertRegex(text, r"# Hot streams\n.*%  main > serve_request > parse > checksum\n")

    def test_a_missing_file_is_named(self):
        done = run(DEMO, "absent.data", cwd=self.folder)
        self.assertEqual((done.returncode, done.stderr), (1, "demo: cannot read 'absent.data'\n"))

    def test_a_relative_file_reaches_the_command(self):
        (self.folder / "not a profile").write_bytes(b"\0\1\2\3" * 64)
        done = run(DEMO, "not a profile", cwd=self.folder)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "perfhist.*not a profile")
        self.assertNotIn("No such file", done.stderr)
