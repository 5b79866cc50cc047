"""An output replaces only a file of its own kind, and never an input."""
import os

from command_case import CommandCase
from samples import otlp, pprof, recording

FORMATS = "pprof", "otlp", "folded", "html"


class Output(CommandCase):
    def setUp(self):
        super().setUp()
        for name in "a.data", "b.data":
            recording().write(self.folder / name)

    def assert_keeps(self, name, cause, *words):
        before = (self.folder / name).read_bytes()
        done = self.perfhist(*words)
        self.assertEqual((done.returncode, (self.folder / name).read_bytes()), (2, before))
        self.assertIn(cause, done.stderr)

    def test_an_input_is_kept_by_any_path(self):
        self.output("export", "-q", "-i", "a.data", "--to", "pprof", "-o", "stored")
        os.symlink("stored", self.folder / "soft")
        os.link(self.folder / "stored", self.folder / "hard")
        for path in "stored", "./stored", self.folder / "stored", "soft", "hard":
            self.assert_keeps("stored", "also an input", "export", "-i", "a.data", "stored", "--to", "pprof", "-o",
                              path)

    def test_a_recording_is_kept_by_every_command(self):
        for form in FORMATS:
            self.assert_keeps("b.data", f"is not {form}", "export", "-i", "a.data", "--to", form, "-o", "b.data")
        self.assert_keeps("b.data", "is not html", "diff", "--html", "b.data", "a.data", "a.data")
        self.assert_keeps("a.data", "also an input", "compare", "--base", "a.data", "--new", "b.data", "--html",
                          "a.data")

    def test_only_a_file_of_the_same_kind_is_replaced(self):
        (self.folder / "notes").write_text("Call back at 5\nand bring the keys\n")
        for form in FORMATS:
            (self.folder / form).touch()
            for _ in range(2):
                self.output("export", "-q", "-i", "a.data", "--to", form, "-o", form)
        for form in FORMATS:
            for other in {"notes", *FORMATS} - {form}:
                self.assert_keeps(other, f"is not {form}", "export", "-i", "a.data", "--to", form, "-o", other)

    def test_what_others_wrote_is_kept(self):
        for form, data in [("pprof", pprof()), ("otlp", otlp()), ("html", b"<!DOCTYPE html>\n<title>Home</title>"),
                           ("folded", b"Meeting notes, week 12\n"), ("folded", b"1 20\n2 40\n")]:
            (self.folder / "theirs").write_bytes(data)
            self.assert_keeps("theirs", "that perfhist wrote", "export", "-i", "a.data", "--to", form, "-o", "theirs")
