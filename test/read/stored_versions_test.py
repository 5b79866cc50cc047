"""The files that earlier releases wrote still give the figures that those printed, also when stored again."""
import json

from command_case import CommandCase
from harness import ROOT


class Versions(CommandCase):
    def assert_gives_its_figures(self, version):
        folder = ROOT / f"test/read/format-{version}"
        cases = json.loads((folder / "figures.json").read_text())
        self.assertGreater(len(cases), 0)
        for line, expected in cases.items():
            name, *words = line.split()
            for form in "pprof", "otlp":
                self.output("export", "-q", "--to", form, "-i", folder / name, "-o", form,
                            *["--lines"] * ("lines" in name))
            for path in folder / name, "pprof", "otlp":
                with self.subTest(line, path=path):
                    self.assertEqual(self.output(*words, "-i", path), expected)

    def test_version_1(self):
        self.assert_gives_its_figures(1)

    def test_version_2(self):
        self.assert_gives_its_figures(2)

    def test_version_3(self):
        cases = json.loads((ROOT / "test/read/format-2/figures.json").read_text())
        paths = [path for path in (ROOT / "test/read/format-3").iterdir() if path.suffix != ".md"]
        self.assertEqual(len(paths), 8)
        for path in paths:
            for line in (line for line in cases if line.startswith(path.name.split(".")[0] + ".")):
                with self.subTest(line, path=path):
                    self.assertEqual(self.output(*line.split()[1:], "-i", path), cases[line])
