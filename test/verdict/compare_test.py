"""`compare`, and the names that it and `diff` pair, with figures by arithmetic."""
import json
import os
import random
import shutil
import subprocess
import unittest

from command_case import CommandCase
from harness import CC, output, plain_only
from perf_data import BASIC, IDENTIFIER, Event, Recording
from pprof_parts import function, location, message, number, sample, strings
from program_case import ProgramCase

THROTTLE = 5


class RunsCase(CommandCase):
    def write_runs(self, side, stacks, nr_runs=5, noise=0.01):
        seeded = random.Random(side)
        for run in range(nr_runs):
            (self.folder / f"{side}{run}").write_text(
                "".join(f"{stack} {round(seeded.gauss(count, noise * count))}\n" for stack, count in stacks.items()))
        return [f"{side}{run}" for run in range(nr_runs)]

    def judge(self, base, new, *flags, **options):
        words = "compare", *flags, "--base", *self.write_runs("base", base, **options), "--new", *self.write_runs(
            "new", new, **options)
        done = self.perfhist(*words, "--json")
        self.text = self.perfhist(*words).stdout
        self.verdict = json.loads(done.stdout)
        findings = self.verdict["functions"]
        return done.returncode, [each["function"] for each in findings if each["verdict"] == "regression"]

    def moves(self):
        return [(round(move["percent"]), *(sorted(each["function"] for each in move[end]) for end in ("from", "to")))
                for move in self.verdict["moves"]]


def flat(stacks):
    found = {}
    for stack, count in stacks.items():
        found[stack.split(";")[-1]] = found.get(stack.split(";")[-1], 0) + count
    return found


class Total(RunsCase):
    MANY = {f"main;{'parse' if number < 20 else 'draw'};f{number}": 1000 for number in range(100)}

    def test_all_is_slower(self):
        self.assertEqual(self.judge(self.MANY, {stack: 1500 for stack in self.MANY}), (3, []))
        self.assertIn("Regression of the total, spread evenly.", self.text)
        self.assertAlmostEqual(self.verdict["total"]["change_percent"], 50, delta=0.5)

    def test_all_under_one_caller_is_slower(self):
        slower = {stack: 1500 if "parse" in stack else 1000 for stack in self.MANY}
        self.assertEqual(self.judge(self.MANY, slower), (3, []))
        self.assertIn("Regression of the total, under parse.", self.text)

    def test_all_of_one_object_is_slower(self):
        for side, cost in ("base", 1000), ("new", 1400):
            for run in range(3):
                (self.folder / f"{side}{run}").write_text("".join(
                    f"app 1 1.0: {run + (cost if number < 30 else 1000)} cycles: 10 f{number} "
                    f"(/{'libz.so' if number < 30 else 'app'})\n" for number in range(100)))
        words = "compare", "--base", "base0", "base1", "base2", "--new", "new0", "new1", "new2"
        self.assertIn("Regression of the total, in the object libz.so.", self.perfhist(*words).stdout)
        self.assertEqual(self.perfhist(*words, "-d", "app").returncode, 0)

    def test_with_no_callchains_the_path_of_a_regression_is_its_function(self):
        for side, cost in ("base", 1000), ("new", 1500):
            for run in range(3):
                (self.folder / f"{side}{run}").write_text(f"app 1 1.0: {cost + run - 1} cycles: 10 work (/app)\n")
        done = self.perfhist("compare", "--json", "--base", "base0", "base1", "base2", "--new", "new0", "new1", "new2")
        [work] = json.loads(done.stdout)["functions"]
        self.assertEqual((work["frames"], work["path_gain_percent"]), ([{"dso": "app", "function": "work"}], 50))

    def test_what_is_ruled_out(self):
        stacks = {"main;a": 5000, "main;b": 5000}
        self.assertEqual(self.judge(stacks, stacks, noise=0.3), (4, []))
        self.assertIn("to rule out a regression of 10%", self.text)
        largest = self.verdict["largest_possible_percent"]
        self.assertGreaterEqual(largest, self.verdict["total"]["interval_percent"][1])
        self.assertIn(f"rule out a regression of more than {largest:.2f}%", self.text)
        self.assertEqual(self.judge(stacks, stacks, "--rule-out", str(largest + 0.1), noise=0.3), (0, []))
        self.assertEqual(self.judge(stacks, stacks, "--rule-out", "3", noise=0.1), (4, []))
        # The total of a run deviates by 7.07%, and 2 * 7.07 * sqrt(2 / n) is 0.7 of 3 at n = 91. Five runs say little.
        self.assertTrue(20 < self.verdict["more_runs"] < 700, self.verdict["more_runs"])
        self.assertEqual(self.judge(stacks, stacks, "--rule-out", "3", noise=0.1, nr_runs=200), (0, []))

    def test_slow_runs_neither_hide_a_regression_nor_pass(self):
        for totals, status in (([130, 131, 132, 133, 260], 3), ([100, 101, 102, 300, 300], 4),
                               ([100, 101, 102, 150, 150], 0)):
            for side, all_runs in ("base", [100, 101, 102, 150, 200]), ("new", totals):
                for run, total in enumerate(all_runs):
                    (self.folder / f"{side}{run}").write_text(f"main {total}\n")
            done = self.perfhist("compare", "--base", *(f"base{run}" for run in range(5)), "--new",
                                 *(f"new{run}" for run in range(5)))
            self.assertEqual(done.returncode, status, done.stdout)

    def test_no_interval_falls_by_more_than_all(self):
        for run, total in enumerate((100, 2000, 3000, 4000, 5000)):
            (self.folder / f"base{run}").write_text(f"main {total}\n")
            (self.folder / f"new{run}").write_text("main 50\n")
        words = "compare", "--base", *(f"base{run}" for run in range(5)), "--new", *(f"new{run}" for run in range(5))
        self.assertEqual(json.loads(self.perfhist(*words, "--json").stdout)["total"]["interval_percent"][0], -100)
        self.assertIn("(-100.00% to ", self.perfhist(*words).stdout)

    def test_a_faster_build_says_so_first(self):
        self.assertEqual(self.judge(self.MANY, {stack: 800 for stack in self.MANY}, noise=0), (0, []))
        self.assertTrue(self.text.startswith("The total fell by 20.00%. No regression."), self.text)

    def test_a_gain_against_the_rest_that_drift_could_explain_is_unknown(self):
        for side in "base", "new":
            for run, drift in enumerate([100, 103, 106, 109, 112]):
                (self.folder / f"{side}{run}").write_text(f"main;big {300 * drift + run}\n" + "".join(
                    f"main;f{number} {(drift + run * number % 3 / 9) * (70 if side == 'base' else 66):.0f}\n"
                    for number in range(10)))
        done = self.perfhist("compare", "--rule-out", "30", "--base", *(f"base{run}" for run in range(5)), "--new",
                             *(f"new{run}" for run in range(5)))
        self.assertEqual(done.returncode, 4)
        self.assertIn("Too little evidence about big, which gained against the other functions", done.stdout)


class Moves(RunsCase):
    BASE = {"main;query;find_row": 2000, "main;query": 3000, "main;render": 5000}

    def check(self, new, expected, moves, base=None):
        """With callchains, without them, and where nothing regressed also the other way round."""
        base = base or self.BASE
        for shape in dict, flat:
            with self.subTest(shape.__name__):
                self.assertEqual(self.judge(shape(base), shape(new)), expected)
                self.assertEqual(self.moves(), moves)
                if expected[0] == 0:
                    self.assertEqual(self.judge(shape(new), shape(base)), expected)

    def test_a_rename(self):
        self.check({"main;query;seek_row": 2000, "main;query": 3000, "main;render": 5000}, (0, []),
                   [(20, ["find_row"], ["seek_row"])])

    def test_a_gain_behind_a_rename(self):
        self.check({"main;query;seek_row": 2500, "main;query": 3000, "main;render": 5000}, (3, ["seek_row"]),
                   [(20, ["find_row"], ["seek_row"])])

    def test_a_rename_that_got_faster_excuses_nothing_else(self):
        self.check({"main;query;seek_row": 1000, "main;query": 3000, "main;render": 6000}, (3, ["render"]),
                   [(10, ["find_row"], ["seek_row"])])

    def test_no_other_loss_covers_a_gain_behind_a_rename(self):
        base = {"main;old": 1000, "main;sort": 600, "main;x;gone": 300, "main;x": 8100}
        for new in {"main;sort": 600}, {"main;sort": 300, "main;x;gone": 300}:
            self.assertEqual(self.judge(base, new | {"main;new": 1300, "main;x": 8100}), (3, ["new"]))

    def test_namesakes_that_swap_their_numbers(self):
        base = {"main;x;h.lto_priv.0": 900, "main;y;h.lto_priv.1": 100, "main": 9000}
        self.assertEqual(self.judge(base, {"main;x;h.lto_priv.1": 900, "main;y;h.lto_priv.0": 100, "main": 9000}),
                         (0, []))
        self.assertEqual(self.judge(base, base | {"main;x;h.lto_priv.0": 100, "main;y;h.lto_priv.1": 900}), (3, ["h"]))

    def test_inlining_through_two_levels(self):
        base = self.BASE | {"main;query;find_row;hash": 1000, "main;render": 4000}
        new = {"main;query": 6000, "main;render": 4000}
        self.assertEqual([self.judge(new, base), self.judge(base, new, noise=0)], [(0, [])] * 2)
        self.assertEqual(self.moves(), [(30, ["find_row", "hash"], ["query"])])
        self.assertEqual(self.judge(flat(base), flat(new)), (4, []))

    def test_a_vanished_function_excuses_no_gain(self):
        base = {"main;step;mark": 200, "main;step;traverse": 1000, "main;step": 800, "main": 8000}
        new = {"main;step;mark": 1180, "main;step": 820, "main": 8000}
        self.assertEqual([self.judge(base, new), self.judge(new, base)], [(4, [])] * 2)
        self.assertEqual((self.verdict["doubt"], self.verdict["more_runs"]), ("may_be_inlined", 0))
        rest = {"main;a": 4000, "main;b": 4000}
        self.assertEqual(self.judge(rest | {"main;a;gone": 2000}, rest | {"main;b;fresh": 2000}), (3, ["fresh"]))

    def test_a_move_is_no_larger_than_the_gain(self):
        self.judge({"main;f": 9000}, {"main;f": 7000} | {f"main;f;part{number}": 8 for number in range(250)}, noise=0)
        self.assertEqual([(round(move["percent"]), len(move["to"])) for move in self.verdict["moves"]], [(22, 250)])

    def test_inlining_at_one_of_two_call_sites(self):
        base = {"main;a;copy": 2000, "main;b;copy": 2000, "main;a": 3000, "main;b": 3000}
        new = {"main;b;copy": 2000, "main;a": 5000, "main;b": 3000}
        for old, changed, ends in (base, new, (["copy"], ["a"])), (new, base, (["a"], ["copy"])):
            self.assertEqual(self.judge(old, changed), (0, []))
            self.assertEqual(self.moves(), [(20, *ends)])

    def test_something_unrelated_got_faster(self):
        self.check(self.BASE | {"main;query;find_row": 3000, "main;render": 4000}, (3, ["find_row"]), [])
        self.assertEqual(self.judge(self.BASE, self.BASE | {"main;query;check": 1000, "main;render": 4000}),
                         (3, ["check"]))
        # copy is called by a, but it got faster under b.
        base = {"main;a;copy": 1000, "main;b;copy": 3000, "main;a": 3000, "main;b": 3000}
        self.assertEqual(self.judge(base, base | {"main;b;copy": 2000, "main;a": 4000}), (3, ["a"]))


class Names(RunsCase):
    SAME = [("sum", "sum.llvm.1234567", "sum.llvm.98"), ("sum", "sum.constprop.0.isra.0", "sum.part.3"),
            ("sum", "sum.lto_priv.0", "sum"), ("sum", "sum.__uniq.1234.llvm.5", "sum.__uniq.77"),
            ("ns::f", "ns::f [clone .isra.0]", "ns::f"), ("f.cold", "f.isra.0.cold", "f.cold.1"),
            ("C$$Lambda.add", "C$$Lambda$14/0x0000000800c03000.add", "C$$Lambda.0x00007f3c.add"),
            ("C$$Lambda.accept", "C$$Lambda$1.1175962212.accept", "C$$Lambda/0x00007f01.accept"),
            ("jdk.proxy.$Proxy.get", "jdk.proxy2.$Proxy12.get", "jdk.proxy3.$Proxy7.get"),
            ("JS:run a.js", "JS:*run /old/a.js:1:9", "JS:~run file:///new one/a.js:2:9"),
            ("JS:get x semver/range.js", "JS:*get x /a/node_modules/semver/range.js:1:2",
             "JS:get x /b/node_modules/semver/range.js:1:2"),
            ("JS: a.js:1:9", "JS:* /old/a.js:1:9", "JS:^ /new/a.js:1:9"),
            ("py::C.run:a.py", "py::C.run:/old/a.py", "py::C.run:/new/a.py"),
            ("run (a.py)", "run (/old/a.py:1)", "run (src/a.py:2)"),
            ("run - a.rb", "run - /o/a.rb:1", "run - /n/a.rb:2"),
            ("[worker]", "[worker tid=7]", "[worker tid=81]"),
            ("thread: Main", "thread (7): Main", "thread (0x7F): Main"),
            ('process:"app"', 'process 7:"app"', 'process 8:"app"'),
            ("A::Run()", "A::Run()[QuickJitted]", "A::Run()[OptimizedTier1]")]
    DIFFERENT = [("a.part.b", "a"), ("a.part.1x", "a"), ("step_1", "step_2"), ("f::JS:*g", "f::JS:g"),
                 ("C.lambda$a$0", "C.lambda$a$1"), ("$ProxyA", "$ProxyB"), ("run (a.py)", "run (b.py)"),
                 ("JS: a.js:1:9", "JS: a.js:5:9"), ("<lambda> (a.py:1)", "<lambda> (a.py:2)"),
                 ("[a tid=x]", "[a tid=y]"), ("f (int)", "f (long)")]

    def diff(self, old, new, *flags):
        for name, stacks in ("old", old), ("new", new):
            (self.folder / name).write_text("".join(f"main;{name} {count}\n" for name, count in stacks.items()))
        entries = self.json("diff", "old", "new", *flags)["events"][0]["entries"]
        return sorted((entry["keys"]["symbol"]["name"], *(side["period"] for side in entry["sides"]))
                      for entry in entries)

    def test_what_is_numbered_afresh_pairs(self):
        for stable, old, new in self.SAME:
            with self.subTest(old):
                self.assertEqual(self.diff({old: 1}, {new: 2}), [(stable, 1, 2)])
                self.assertEqual(self.diff({old: 1}, {new: 2}, "-S", stable), [(stable, 1, 2)])
                self.assertEqual(len(self.json("diff", "--stream", "old", "new")["events"][0]["matched"]), 1)
                self.assertEqual(self.diff({old: 1}, {new: 2}, "--exact-names"), sorted([(old, 1, 0), (new, 0, 2)]))
                self.assertEqual(self.json("report", "-i", "old", "--no-children")["events"][0]["entries"][0]["keys"]
                                 ["symbol"]["name"], old)

    def test_other_names_stay_apart(self):
        for old, new in self.DIFFERENT:
            self.assertEqual(self.diff({old: 1}, {new: 2}), sorted([(old, 1, 0), (new, 0, 2)]))

    def test_scripts_of_one_name_stay_apart_and_lines_of_one_function_are_one(self):
        old, new = ({f"JS:f /{top}/a/index.js:1:1": 1 + more, f"JS:f /{top}/b/index.js:1:1": 5, f"g (a.py:{more})": 2,
                     "g (a.py:9)": 2} for top, more in (("old", 0), ("new", 1)))
        self.assertEqual(self.diff(old, new), [("JS:f index.js", 1, 2), ("JS:f index.js", 5, 5), ("g (a.py)", 4, 4)])

    def test_functions_that_take_each_others_lines_are_no_regression(self):
        for name in "JS: /a.js:{}:9", "JS:f /a.js:{}:9", "<lambda> (a.py:{})":
            old, new, slower = ({name.format(line): 1000, name.format(line + 1): cost}
                                for line, cost in ((1, 300), (2, 300), (2, 600)))
            self.assertEqual([self.judge(old, new)[0], self.judge(old, slower)[0]], [0, 3], name)

    def test_copies_are_one_and_namesakes_are_two(self):
        self.assertEqual(self.diff({"f.isra.0": 1, "f.part.1": 2}, {"f": 4}), [("f", 3, 4)])
        old, new = {"f.llvm.1": 1000, "f.llvm.2": 3000}, {"f.llvm.1": 3000, "f.llvm.2": 1000}
        self.assertEqual(self.diff(old, new), [("f", 1000, 3000), ("f", 3000, 1000)])
        self.assertIn("f (.llvm.1)", self.output("diff", "old", "new"))
        self.assertEqual(self.judge(old, new), (3, ["f"]))
        self.assertIn("Regression in f (.llvm.1).", self.text)


class Inputs(RunsCase):
    def test_a_binary_of_another_name_pairs_by_function_and_is_warned_of(self):
        for side, costs in ("base", (1000, 3000)), ("new", (3000, 1000)):
            for run in range(3):
                (self.folder / f"{side}{run}").write_text("".join(
                    f"app 1 1.0: {cost + run} cycles: 10 {name} (/{side}-app)\n" for name, cost in zip("ab", costs)))
        done = self.perfhist("compare", "--base", "base0", "base1", "base2", "--new", "new0", "new1", "new2")
        self.assertIn("Regression in a.", done.stdout)
        self.assertRegex(done.stderr, "base-app is 100% of the base runs.*--rename")

    def test_a_broken_run_is_warned_of(self):
        base, new = self.write_runs("base", {"f": 1000}), self.write_runs("new", {"f": 1500})
        (self.folder / "new4").write_text("f 3\n")
        self.assertIn("new run 5 has 0% of the usual total",
                      self.perfhist("compare", "--base", *base, "--new", *new).stderr)

    def recorded_runs(self, side, name="cpu-clock", period=1000, nr_throttled=0, nr_runs=3):
        for run in range(nr_runs):
            recording = Recording(Event(name, BASIC, type=1, config=0))
            recording.kernel_stack("work", time=1, period=period + run)
            if run < nr_throttled:
                recording.record(THROTTLE, bytes(24))
            self.use(recording)
            self.output("export", "--to", "pprof", "-o", f"{side}{run}.pb.gz")
        return [f"{side}{run}.pb.gz" for run in range(nr_runs)]

    def test_a_throttled_run_is_no_evidence(self):
        base = self.recorded_runs("base")
        new = self.recorded_runs("new", period=900, nr_throttled=1)
        done = self.perfhist("compare", "--base", *base, "--new", *new)
        self.assertEqual(done.returncode, 4)
        self.assertIn("1 of the runs were throttled", done.stdout)
        self.assertIn("the kernel throttled the sampling 1 times", done.stderr)
        new = self.recorded_runs("new", nr_throttled=2, nr_runs=5)
        self.assertEqual(self.json("compare", "--base", *base, "--new", *new)["total"]["new_period"], 1003)

    def test_user_code_only_is_said_and_not_set_against_the_kernel(self):
        base, new = (self.recorded_runs(side, "cpu-clock:u") for side in ("base", "new"))
        self.assertIn("of user code only", self.output("compare", "--base", *base, "--new", *new).splitlines()[1])
        self.assert_fails(1, "has only user code", "compare", "--base", *self.recorded_runs("base"), "--new", *new)

    def test_units_are_converted_or_refused(self):
        for side, unit, period in ("base", "microseconds", 1000), ("new", "nanoseconds", 1200000):
            for run in range(3):
                (self.folder / f"{side}{run}").write_bytes(
                    message(1, number(1, 1) + number(2, 2)) + function(3) + location(3, [3]) + sample([3], [period])
                    + strings("", "cpu", unit, "parse"))
        words = "compare", "--base", "base0", "base1", "base2", "--new"
        self.assertIn("changed by +20.00%", self.perfhist(*words, "new0", "new1", "new2", "--html", "page").stdout)
        [event] = self.json("diff", "-c", "ratio", "base0", "new0")["events"]
        self.assertEqual((event["unit"], event["periods"], event["entries"][0]["sides"][1]["ratio"]),
                         ("nanoseconds", [1000000, 1200000], 1.2))
        for files in ["base0", "new0"], ["new0", "base0"]:
            self.assertEqual(self.output("export", "--to", "folded", "-i", files[0], "-i", files[1]), "parse 2200000\n")
        folded = self.write_runs("folded", {"parse": 12})
        self.assert_fails(1, "cannot be compared", *words, *folded)
        self.assert_fails(1, "cannot be compared", "diff", "-c", "ratio", "base0", folded[0])
        self.assertEqual(self.json("diff", "base0", folded[0])["events"][0]["units"], ["microseconds", "count"])

    def test_a_hybrid_cpu_has_one_event(self):
        atom = Event("cpu_atom/cycles/P", BASIC | IDENTIFIER, ids=(1,), type=0, config=10 << 32)
        core = Event("cpu_core/cycles/P", BASIC | IDENTIFIER, ids=(2,), type=0, config=4 << 32)
        for side, work in ("base", 1000), ("new", 2000):
            for run in range(3):
                recording = Recording(atom, core)
                recording.kernel_stack("work", event=core, time=1, period=work - 100 * run)
                if run > 0:
                    recording.kernel_stack("work", event=atom, time=1, period=100 * run)
                self.use(recording)
                self.data.rename(self.folder / f"{side}{run}")
        words = "compare", "--base", "base0", "base1", "base2", "--new", "new0", "new1", "new2", "--json"
        for flags, periods in ([], [1000, 2000]), (["-e", "cycles", "--html", "page"], [1000, 2000]), (
                ["-e", "cpu_core/cycles/P"], [900, 1900]):
            [finding] = json.loads(self.perfhist(*words, *flags).stdout)["functions"]
            self.assertEqual([finding["base_period"], finding["new_period"], finding["verdict"]],
                             [*periods, "regression"])

    @plain_only("ASan holds on to freed memory")
    def test_many_runs_need_little_more_memory_than_one(self):
        stem = ";".join(f"outer{depth}" for depth in range(20))
        seeded = random.Random(1)
        for run in range(20):
            (self.folder / f"run{run}").write_text("".join(
                f"{stem};f{seeded.randrange(200)};f{seeded.randrange(200)};f{seeded.randrange(200)} 1\n"
                for _ in range(40000)))

        def peak(nr_runs):
            runs = [f"run{run}" for run in range(nr_runs)]
            done = subprocess.run(["time", "-f", "%M", *self.command_line("compare", "--base", *runs, "--new", *runs)],
                                  cwd=self.folder, capture_output=True, text=True)
            return int(done.stderr.split()[-1])

        self.assertLess(peak(20), 1.25 * peak(1))


class Inlining(ProgramCase):
    """`get` has `look_up` inlined in the new build, where `put` still calls it. There are no callchains."""
    SOURCE = """volatile int sink;
        static inline __attribute__((always_inline)) void body(void) { sink ^= 77; }
        __attribute__((noinline)) void look_up(void) { body(); }
        __attribute__((noinline)) void get(void) { sink -= 33; CALL(); }
        int main(void) { get(); look_up(); }"""

    def judge(self, gains_at, *flags, is_stored=False):
        runs = []
        for name, call in ("old", "look_up"), ("new", "body"):
            (self.folder / name).mkdir(exist_ok=True)
            app = self.compile(self.SOURCE, "-O1", "-pie", "-fPIE", f"-DCALL={call}", *flags, name=f"{name}/app")
            own, inner = self.instruction(app, "get", ".*0x21,"), self.instruction(app, "look_up", ".*0x4d,")
            moved = inner if name == "old" else self.instruction(app, "get", gains_at)
            runs.append([f"{name}{run}.{'pb.gz' if is_stored else 'data'}" for run in range(3)])
            for run, path in enumerate(runs[-1]):
                self.sample_at(app, *[own] * (300 + run), *[inner] * (400 - run), *[moved] * 300)
                if is_stored:
                    self.output("export", "--inline", "--to", "pprof", "-o", path)
                else:
                    self.data.rename(self.folder / path)
        done = self.perfhist("compare", "--base", *runs[0], "--new", *runs[1])
        return done.returncode, done.stdout

    def test_debug_information_tells_a_move_from_a_gain(self):
        for is_stored in False, True:
            status, text = self.judge(".*0x4d,", "-g", is_stored=is_stored)
            self.assertEqual(status, 0, text)
            self.assertIn("30.00% moved from look_up to get.", text)
        self.assertEqual(self.judge(".*0x21,", "-g")[0], 3)
        self.assertEqual(self.judge(".*0x4d,")[0], 4)


@unittest.skipUnless(shutil.which("perf") and subprocess.run(
    ["perf", "record", "-qN", "--no-bpf-event", "-o", "/dev/null", "true"], capture_output=True).returncode == 0,
    "perf cannot record")
class Recorded(CommandCase):
    def test_two_commands_are_recorded_in_a_balanced_order(self):
        output(CC[0], "-xc", "-", "-o", self.folder / "spin", input="""#include <stdlib.h>
            #include <stdio.h>
            #include <time.h>
            void work(long end) { while (clock() < end) for (volatile int i = 0; i < 100000; ++i) continue; }
            int main(int argc, char** argv) { puts("noise"); work(1000 * atoi(argv[1])); }""")
        done = self.perfhist("compare", "--json", "--runs", "4", "--run", "echo old >>order; ./spin 50",
                             "echo new >>order; ./spin 200")
        self.assertEqual(done.returncode, 3, done.stderr)
        verdict = json.loads(done.stdout)
        self.assertEqual([verdict["new_runs"], verdict["functions"][0]["function"]], [4, "work"])
        self.assertEqual((self.folder / "order").read_text().split()[2:], ["old", "new", "new", "old"] * 2)
        self.assertIn("run 4 of 4", done.stderr)

    def build(self, name, source, *flags):
        (self.folder / name).mkdir()
        output(CC[0], "-xc", "-", "-O2", "-fno-omit-frame-pointer", *flags, "-o", self.folder / name / "app",
               input=source)
        return f"{name}/app"

    def test_a_longer_wait_fails_and_is_named_and_our_shell_is_not_counted(self):
        source = """#include <stdlib.h>
            #include <string.h>
            #include <unistd.h>
            char* volatile room;
            __attribute__((noinline)) int nap(void) { return usleep(MS * 1000) + 1; }
            int main(void) { memset(room = malloc(MS << 15), 1, MS << 15); return nap() != 1; }"""
        commands = [self.build(name, source, f"-DMS={ms}") + "; true" for name, ms in (("old", 50), ("new", 150))]
        done = self.perfhist("compare", "--json", "--run", *commands)
        verdict = json.loads(done.stdout)
        self.assertEqual((done.returncode, verdict["elapsed"]["is_regression"]), (3, True))
        self.assertAlmostEqual(verdict["elapsed"]["new_period"] - verdict["elapsed"]["base_period"], 1e8, delta=3e7)
        self.assertGreater(verdict["peak_memory"]["new_period"], 150 << 15)
        if os.geteuid() == 0:  # Others get no stack at a switch.
            self.assertEqual([wait["function"] for wait in verdict["waits"]], ["nap"])
        verdict = json.loads(self.perfhist("compare", "--json", "--wall", "--runs", "5", "--call-graph", "dwarf",
                                           "--run", *commands).stdout)
        self.assertAlmostEqual(verdict["total"]["base_period"], 5e7, delta=2e7)

    def test_time_in_the_kernel_fails_though_it_is_not_sampled(self):
        done = self.perfhist("compare", "-e", "cpu-clock:u", "--run", *(
            f"dd if=/dev/urandom of=/dev/null bs=1M count={count}" for count in (5, 40)))
        self.assertEqual(done.returncode, 3)
        self.assertIn("of user code only", done.stdout.splitlines()[1])

    def test_a_spent_budget_is_too_little_evidence(self):
        done = self.perfhist("compare", "--json", "--budget", "0", "--rule-out", "0.001", "--min-effect", "0",
                             "--alpha", "0", "--run", "true", "true")
        self.assertEqual((done.returncode, json.loads(done.stdout)["new_runs"]), (4, 5))

    def test_a_command_that_fails_is_an_error(self):
        self.assert_fails(1, "exit code 7: no input", "compare", "--run", "true", "echo no input >&2; exit 7")
        self.assert_fails(1, "failed", "compare", "--run", "kill -SEGV $$", "true")
        self.assert_fails(1, "not found", "compare", "--run", "true", "./nowhere | cat")
        self.assert_fails(1, "left processes running", "compare", "--run", "true", "sleep 30 &")
        self.assert_fails(1, "perf cannot record", "compare", "--call-graph", "sideways", "--run", "true", "true")
        self.assert_fails(2, "empty", "compare", "--run", "true", " ")
        self.assert_fails(2, "two commands", "compare", "--run", "./app", "input", "./app")
