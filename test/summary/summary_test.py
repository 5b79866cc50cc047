"""The summary, by arithmetic and beside `report`."""
import os
import re
import shlex
import unittest
from pathlib import Path

from command_case import CommandCase
from harness import FULL, ROOT
from program_case import ProgramCase
from scheduled import Scheduled

CORPUS = Path(os.environ.get("PERFHIST_CORPUS", ROOT.parent / "shared/corpus"))


class SummaryCase(CommandCase):
    def check(self, *flags):
        """Its limits hold, its figures are those of `report`, and its commands run."""
        for limit in 4000, 700:
            text = self.output("summary", *flags, "--max-bytes", str(limit))
            self.assertTrue(0 < len(text.encode()) <= limit)
            self.assertLessEqual(max(map(len, text.splitlines())), 100)
        summary = self.json("summary", *flags)
        event = ["--wall", "--state", "running"] if summary["running"] is not None else ["-e", summary["event"]]
        [table] = self.json("report", *flags, *event, "--no-children", "--no-branch-stack", "-g", "none",
                            "-s", "dso,sym")["events"]
        selves = {(entry["keys"]["symbol"]["name"], entry["period"]) for entry in table["entries"]}
        for spot in summary["functions"]:
            self.assertIn((spot["function"], spot["self"]), selves)
        for command in summary["next"]:
            self.output(*shlex.split(command)[1:])


class Summary(SummaryCase):
    def test_times_waits_and_a_spike(self):
        made, rounds = Scheduled(), [("running", "main;work", 4), ("blocked", "main;poll", 6)] * 40
        made.comm(1, "app", exec=True, time=10**10)
        made.play([*rounds, ("running", "main;rehash", 200), *rounds, ("running", "main;work", 1)])
        self.use(made)
        text = self.output("summary")
        self.assertIn("1.00 s elapsed. Threads ran for 521 ms, waited for a CPU for 0 ns,", text)
        self.assertIn("blocked for 480 ms", text)
        self.assertRegex(text, r"38.39% +38.39%  rehash")
        self.assertRegex(text, r"480 ms  poll")
        self.assertRegex(text, r"after 40\d ms, for \d+ ms: running in rehash")
        self.check()

    def test_what_is_left_out_is_a_share(self):
        self.data.write_text("main;hot 500\n" + "".join(f"main;cold{n} 1\n" for n in range(500)))
        self.assertIn("left out have 50.00%", self.output("summary"))
        self.check()

    def test_filters_are_told_of(self):
        self.data.write_text("main;parse 75\nmain;draw 25\n")
        self.assertRegex(self.output("summary", "--focus", "parse"), r"(?s)75 `samples`\..*add the same filters")
        self.assertIn("the filters leave no samples", self.output("summary", "--focus", "nothing"))

    def test_names_stay_text_and_within_the_columns(self):
        names = ["\x1b[2J", "```", "<script>", "x" * 5000, "a::" * 300 + "f", "# title"]
        self.data.write_text("".join(f"main;{name} 100\n" for name in names))
        self.check()
        for line in self.lines("summary"):
            self.assertNotIn("\x1b", line)
            self.assertTrue(line.startswith("    ") or not re.search("```|<script>|# title", line), line)

    @unittest.skipUnless(FULL and CORPUS.is_dir(), "it needs the corpus, and --full")
    def test_the_corpus(self):
        readable = [path for path in sorted(CORPUS.rglob("*"))
                    if path.is_file() and self.perfhist("report", "-q", "-g", "none", "-i", path).stdout.strip()]
        self.assertGreater(len(readable), 20)
        for path in readable:
            with self.subTest(path=path):
                (self.folder / "profile").unlink(missing_ok=True)
                (self.folder / "profile").symlink_to(path)
                self.check("-i", "profile")


class Host(ProgramCase):
    def test_the_format_summary(self):
        self.data.write_text("main;parse 75\nmain;draw 25\n")
        lines = self.run_host("""#include <perfhist/perfhist.h>
            #include <stdio.h>
            static int put(void* file, const void* bytes, size_t size) { return fwrite(bytes, 1, size, file) != size; }
            int main(void) {
              struct ph_evlist* evlist;
              struct ph_write_opts opts = {.sz = sizeof opts, .format = "summary", .max_bytes = 1000};
              if (ph_evlist__new(NULL, &evlist) || ph_evlist__read(evlist, "perf.data", NULL)) return 1;
              const int error = ph_evlist__write(evlist, put, stdout, &opts);
              ph_evlist__delete(evlist);
              return error;
            }""")
        self.assertRegex("\n".join(lines), r"(?s)75.00%  parse.*25.00%  draw")
        self.assertNotIn("perfhist", "".join(lines))
