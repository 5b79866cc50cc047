"""diff and compare, on recordings whose figures can be checked by eye."""
import json
import math

from command_case import CommandCase
from perf_data import BASIC, CALLCHAIN, KERNEL, Event, Recording

FUNCTIONS = ["main", "parse", "eval", "read", "gone", "fresh"]
OLD = {"main;parse;read": 30, "main;eval;read": 20, "main;eval": 40, "main;gone": 10}
NEW = {"main;parse;read": 60, "main;eval;read": 90, "main;eval": 30, "main;fresh": 20}


class Files(CommandCase):
    def write(self, name, stacks, event="cpu-clock", binary=None):
        recording = Recording(Event(event, BASIC | CALLCHAIN))
        recording.comm(1, "app")
        for function in FUNCTIONS:
            recording.kernel_symbol(function)
        for stack, period in stacks.items():
            recording.kernel_stack(stack, period=period, time=10)
        if binary:
            recording.mmap(1, 0x1000, 0x1000, binary)
            recording.sample(0x1010, period=100, time=10)
            recording.sample(0x1020, period=100, time=10)
        self.use(recording)
        return self.data.rename(self.folder / name).name


class Diff(Files):
    def setUp(self):
        super().setUp()
        self.files = [self.write("old", OLD), self.write("new", NEW)]

    def rows(self, *flags, files=None):
        lines = self.lines("diff", "-q", "-s", "sym", *flags, *(files or self.files))
        return [" ".join(line.replace("[k]", "").split()) for line in lines]

    def test_what_disappeared_is_sorted_with_the_rest(self):
        self.assertEqual(self.rows(), ["50.00% +25.00% read", "40.00% -25.00% eval", "10.00% -10.00% gone",
                                       "+10.00% fresh"])
        self.assertIn("no partner for 10.00% of it and 10.00% of the baseline", self.output("diff", *self.files))

    def test_baseline_only_keeps_the_full_totals(self):
        self.assertEqual(self.rows("-b", "-c", "delta"), ["50.00% +25.00% read", "40.00% -25.00% eval"])

    def test_ratio_and_weighted_difference(self):
        self.assertEqual(self.rows("-c", "ratio", "-p")[0], "50.00% 50 3.000000 150 read")
        self.assertEqual(self.rows("-c", "ratio")[-1], "N/A fresh")
        self.assertEqual(self.rows("-c", "wdiff:2,1", "-F")[0], "50.00% 50 (150 * 1) - (50 * 2) read")

    def test_a_third_file_has_its_own_column_and_can_order(self):
        files = [*self.files, self.write("third", {"main;eval": 40, "main;gone": 10, "main;read": 0})]
        self.assertEqual(self.rows("-o", "2", "-c", "delta", files=files)[0], "40.00% -25.00% +40.00% eval")

    def test_children_and_filters(self):
        self.assertEqual(self.rows("--children", "-S", "eval,parse", "-o", "0"),
                         ["60.00% +0.00% eval", "30.00% +0.00% parse"])

    def test_the_tree_of_changes_names_the_caller_that_pays(self):
        entry = self.json("diff", "-g", *self.files)["events"][0]["entries"][0]
        nodes = [([frame["function"] for frame in node["frames"]], round(node["delta"]))
                 for node in entry["sides"][1]["callchain"]]
        self.assertEqual(nodes, [(["read"], 25), (["eval", "main"], 25)])

    def test_streams_of_ordinary_callchains(self):
        [event] = self.json("diff", "--stream", *self.files)["events"]
        self.assertEqual([(pair["baseline"]["period"], pair["new"]["period"]) for pair in event["matched"]],
                         [(40, 30), (30, 60), (20, 90)])
        self.assertEqual(event["baseline_only"][0]["baseline"]["frames"][0]["function"], "gone")
        self.assertEqual(event["new_only"][0]["new"]["frames"][0]["function"], "fresh")

    def test_a_stream_outside_the_other_files_hottest_has_its_share_there(self):
        files = [self.write("a", {"x": 51, "y": 49}), self.write("b", {"x": 49, "y": 51})]
        [event] = self.json("diff", "--stream", "-n", "1", *files)["events"]
        self.assertEqual([(round(pair["baseline_percent"]), round(pair["new_percent"]))
                          for pair in event["baseline_only"] + event["new_only"]], [(51, 49), (49, 51)])
        self.assertIn("hits: 51.00% (new: 49.00%)", self.output("diff", "--stream", "-n", "1", *files))

    def test_a_renamed_binary_pairs_with_a_flag_and_its_addresses_are_one_row(self):
        files = [self.write("a", {}, binary="/none/app-1"), self.write("b", {}, binary="/none/app-2")]
        self.assertEqual(len(self.rows(files=files)), 2)
        self.assertEqual(self.rows("--rename", "app-1=app-2", files=files), ["100.00% +0.00% [.] [unknown]"])

    def test_the_code_of_two_jits_pairs(self):
        for pid in 1, 2:
            recording = Recording()
            recording.mmap(pid, 0x1000, 0x1000, "//anon")
            recording.sample(0x1010, pid=pid, time=5)
            recording.write(self.folder / str(pid))
        self.assertEqual(self.rows("-s", "dso", files=["1", "2"]), ["100.00% +0.00% [JIT]"])

    def test_what_is_missing_is_named(self):
        self.assert_fails(1, "'cycles' of other", "diff", "old", self.write("other", NEW, "cycles"))
        self.assertEqual(len(self.rows("-e", "cpu-clock", "-e", "cycles", files=["old", "other"])), 4)
        for words in (["diff", "-c", "cycles", *self.files], ["report", "-i", "old", "-b"],
                      ["report", "-i", "old", "--total-cycles"], ["report", "-i", "old", "--branch-history"]):
            self.assert_fails(1, "perf record -b", *words)


class Compare(Files):
    def compare(self, base, new, *flags):
        """Each run has 1,000 in eval, 100 in read under parse, and the given period in read under eval."""
        sides = [[self.write(f"{side}{index}", {"main;eval": 1000, "main;parse;read": 100, "main;eval;read": n})
                  for index, n in enumerate(periods)] for side, periods in (("base", base), ("new", new))]
        return self.perfhist("compare", *flags, "--base", *sides[0], "--new", *sides[1])

    def test_a_regression_has_its_interval_and_its_path(self):
        done = self.compare([890, 900, 910], [990, 1000, 1010], "--json")
        self.assertEqual(done.returncode, 3)
        [finding] = json.loads(done.stdout)["functions"]
        self.assertEqual([frame["function"] for frame in [finding, *finding["frames"]]],
                         ["read", "read", "eval", "main"])
        # The error of the ratio's logarithm is 0.0078027, and Student's t for four degrees of freedom is 2.7764.
        factor = math.exp(2.7764 * math.sqrt(100 / 3 * (1 / 1000**2 + 1 / 1100**2)))
        for bound, expected in zip(finding["interval_percent"], (1100 / factor, 1100 * factor)):
            self.assertAlmostEqual(bound, (expected - 1000) / 20, places=3)
        # One tail beyond t = 12.215, over the part of alpha of a mean of 1,050 beside one of 1,000.
        self.assertAlmostEqual(finding["p"], 0.0001289 / (0.4 * 1050**2 / (1050**2 + 1000**2) + 0.2 / 2), places=6)

    def test_an_improvement_and_a_small_change_pass_but_noise_does_not(self):
        self.assertEqual(self.compare([899, 900, 901], [700, 1000, 1300]).returncode, 4)
        for new in [790, 800, 810], [909, 910, 911]:
            self.assertEqual(self.compare([899, 900, 901], new).returncode, 0, new)
        self.assertEqual(self.compare([899, 900, 901], [909, 910, 911], "--min-effect", "0.2").returncode, 3)

    def test_runs_with_no_spread(self):
        self.assertEqual(self.compare([900] * 3, [900] * 3).returncode, 0)
        self.assertEqual(self.compare([900] * 3, [1000] * 3).returncode, 3)

    def test_a_comparison_that_cannot_be_made_is_an_error(self):
        self.assertEqual(self.compare([900] * 3, [1000] * 3, "-S", "typo").returncode, 1)
        unnamed = Recording()
        unnamed.sample(unnamed.kernel_symbol("main") + 0x10000, mode=KERNEL, period=2000, time=5)
        unnamed.write(self.folder / "unnamed")
        self.assert_fails(1, "no symbols in the base runs", "compare", "--base", *["unnamed"] * 3,
                          "--new", "new0", "new1", "new2")

    def test_two_runs_are_too_few(self):
        done = self.compare([900, 901], [2000, 2001, 2002])
        self.assertEqual(done.returncode, 4)
        self.assertIn("at least 3 runs", done.stdout)

    def test_markdown_has_a_table(self):
        text = self.compare([890, 900, 910], [990, 1000, 1010], "--markdown").stdout
        self.assertIn("**Regression in read.**", text)
        self.assertIn("| 50.00% | 55.00% | +5.00% |", text)
