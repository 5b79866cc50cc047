"""A binary that changed after a real recording gives addresses and a warning, never its new names."""
import shutil
import unittest

from harness import CC, PERFHIST, output, run, temporary_folder

SOURCE = "void NAME(void) { for (volatile long i = 0; i < 60000000; i++); } int main(void) { NAME(); }"


@unittest.skipUnless(shutil.which("perf"), "needs perf")
class RebuiltBinary(unittest.TestCase):
    def check(self, *record_flags):
        folder = temporary_folder(type(self))
        app, recording = folder / "app", folder / "perf.data"
        output(CC[0], "-DNAME=alpha", "-xc", "-", "-o", app, input=SOURCE)
        if run("perf", "record", "-N", "-e", "cpu-clock", *record_flags, "-o", recording, app).returncode:
            self.skipTest("perf may not record here")
        self.assertIn("alpha", output(PERFHIST, "report", "-i", recording))

        output(CC[0], "-DNAME=gamma_", "-xc", "-", "-o", app, input=SOURCE)
        # A copy of the recording is newer than the new binary, so times alone cannot tell.
        done = run(PERFHIST, "report", "-i", shutil.copy(recording, folder / "copy.data"))
        self.assertNotRegex(done.stdout, "alpha|gamma_")
        self.assertRegex(done.stdout, r"app +\[\.\] 0x")
        self.assertIn("not the file that was recorded", done.stderr)

    def test_with_a_build_id(self):
        self.check()

    def test_without_one(self):
        self.check("-B")
