"""`perfhist annotate --diff` follows a function that has moved, to the line that got slower."""
import os

from harness import CXX
from program_case import ProgramCase

OTHER = """void other(void) {
  sink = 0;
}
"""
WORK = """void work(long n) {
  for (long i = 0; i < 20000000; i++) sink += i;
  // This one is made slower.
  for (long i = 0; i < n; i++) sink ^= i;
}
"""


def source(is_new):
    body = "// Above.\n" * 20 + OTHER + WORK if is_new else WORK + OTHER
    return f"static volatile long sink;\n{body}int main(void) {{ work({400000000 if is_new else 1000000}); }}\n"


class LineDiff(ProgramCase):
    def build(self, name, text):
        """Both builds are compiled from one path, and their sources are kept in a folder and a commit."""
        (self.folder / name).mkdir()
        self.compile(text, "-O0", "-g")
        (self.folder / "app").rename(self.folder / name / "app")
        (self.folder / name / "app.c").write_text(text)
        os.utime(self.folder / name / "app.c", (0, 1))
        for words in ["init", "-q"], ["add", "app.c"], ["commit", "-qm", name]:
            self.tool("git", "-c", "user.name=test", "-c", "user.email=test", *words)
        self.record("-F", "1999", f"{name}/app")
        self.data.rename(self.folder / f"{name}.data")

    def diff(self, *flags):
        return self.json("annotate", "-q", "--diff", "old.data", "new.data", *flags)["events"][0]["functions"][0]

    def test_the_gain_is_on_its_line_and_no_line_is_new(self):
        self.build("old", source(False))
        self.build("new", source(True))
        for flags, way in [(["--old-source", "old", "--new-source", "new"], "text"),
                           (["--old-source", "HEAD~1", "--new-source", "HEAD"], "text"), ([], "place")]:
            work = self.diff(*flags)
            self.assertEqual((work["name"], work["aligned_by"]), ("work", way))
            self.assertEqual([(line["text"], line["change"], line["baseline"]["line"], line["new"]["line"])
                              for line in work["lines"]],
                             [(text, "none", 2 + index, 25 + index) for index, text in enumerate(WORK.splitlines())])
            self.assertGreater(work["lines"][3]["delta"], 0.9 * (work["period"] - work["baseline_period"]))
        self.assertIn("aligned by their place", self.perfhist("annotate", "--diff", "old.data", "new.data").stdout)

    def test_overloads_stay_apart_and_a_newer_source_is_told(self):
        app = self.compile("void f(int) {}\nvoid f(long) {}\nint main() {}\n", "-gdwarf-4", "-pie", "-fPIE",
                           compiler=CXX[0], suffix="cpp")
        of_int, of_long = (self.starts(app)[name] for name in ("_Z1fi", "_Z1fl"))
        for name, places in ("old.data", [of_int, of_long, of_long]), ("new.data", [of_long] * 3):
            self.sample_at(app, *places)
            self.data.rename(self.folder / name)
        functions = self.json("annotate", "--diff", "old.data", "new.data", "f")["events"][0]["functions"]
        self.assertEqual([(each["baseline_period"], each["period"]) for each in functions], [(2, 3), (1, 0)])
        os.utime(self.folder / "app.cpp", (0, app.stat().st_mtime + 10))
        self.assertIn("newer than the binary", self.perfhist("annotate", "--diff", "old.data", "new.data").stderr)

    def test_a_verdict_names_the_line(self):
        runs = []
        for side, name in enumerate(["old", "new"]):
            (self.folder / name).mkdir()
            app = self.compile(source(side), "-O0", "-g", "-pie", "-fPIE", name=f"{name}/app")
            add, xor = (self.instruction(app, "work", pattern) for pattern in ("add +%r", "xor"))
            runs.append([f"{name}{run}.data" for run in range(5)])
            for run, path in enumerate(runs[-1]):
                self.sample_at(app, *[add] * (500 + run), *[xor] * (100 + 200 * side),
                               *[self.starts(app)["other"]] * 3000)
                self.data.rename(self.folder / path)
        self.assertRegex(self.perfhist("compare", "--base", *runs[0], "--new", *runs[1]).stdout,
                         r"The line of work that gained most \(\+5.55%\) is .*new/app.c:28\n")
        self.perfhist("compare", "--html", "page", "--base", *runs[0], "--new", *runs[1])
        page = (self.folder / "page").read_text()
        self.assertRegex(page, r"The line of work that gained most \(\+5.55%\) is [^<]*new/app.c:28<")
        self.assertEqual(page.count("work in app: "), 1)

    def test_added_and_removed_lines_are_marked_and_indented_ones_are_not(self):
        self.build("old", source(False))
        self.build("new", source(False).replace("  // This one is made slower.", "  sink = 1;\n  sink = 2;")
                   .replace("  for", "\tfor"))
        lines = self.diff("work", "--old-source", "old")["lines"]
        self.assertEqual([(line["change"], line["text"].strip()) for line in lines if line["change"] != "none"],
                         [("removed", "// This one is made slower."), ("added", "sink = 1;"), ("added", "sink = 2;")])
        self.assert_fails(2, "neither a folder nor a revision", "annotate", "--diff", "a", "b", "--old-source", "none")
