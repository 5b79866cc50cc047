"""Walks pages, and checks their figures against `report`, `diff` and a naive count over the stacks.

$PERFHIST_BROWSER=firefox picks Firefox. $PERFHIST_WORKLOADS names a folder that record-workloads has filled.
Without $PERFHIST_WALK_ALL, only the first few events and threads of each page are read, and a fifth of the corpus.
"""
import collections
import json
import os
import re
import unittest
from pathlib import Path

from chromium import CHROMIUM, Chromium
from firefox import FIREFOX, Firefox
from harness import ROOT, plain_only, run, temporary_folder
from perf_data import BASIC, BRANCH_STACK, CALLCHAIN, IDENTIFIER, Event, Recording

PERFHIST, WORKLOADS = os.environ["PERFHIST"], os.environ.get("PERFHIST_WORKLOADS")
CORPUS = Path(os.environ.get("PERFHIST_CORPUS", ROOT.parent / "shared/corpus"))
IN_FIREFOX = os.environ.get("PERFHIST_BROWSER") == "firefox"
MOST = None if os.environ.get("PERFHIST_WALK_ALL") else 2
READER = Path(__file__).with_name("reader.js").read_text()


def perfhist(*words):
    done = run(PERFHIST, *words, "-q")
    assert done.returncode == 0, done.stderr
    return done.stdout


def plain(label):
    return re.sub(r" \((partly )?inlined\)$|(?<=^\[unknown\]) in .*", "", label)


def named(name, dso):
    shown = re.sub(r"[\x00-\x1f]", lambda found: f"\\x{ord(found[0]):02x}", name or "[unknown]")
    return shown, "[JIT]" if dso.startswith("[JIT]") else dso or "[unknown]"


def function_of(row):
    return plain(row["whole"]), row["object"]


def flags_of_scope(group, label):
    """The filter that selects the same samples, or None if no filter can name them."""
    if not group:
        return []
    if group == "Threads":
        return ["--tid", re.search(r"(\d+)\)$", label)[1]]
    if not label or "," in label or "\\" in label:
        return None
    return ["-c", label] if group == "Commands" else ["--label", f"{group}={label}"]


def naive_calls(stacks, function, which):
    """The period of each caller or callee, with None for none; and the function's total."""
    calls, total = collections.Counter(), 0
    for stack, period in stacks:
        if function in stack:
            total += period
            padded = [None, *(stack if which == "callers" else reversed(stack))]
            for other in {before for before, here in zip(padded, padded[1:]) if here == function}:
                calls[other] += period
    return calls, total


@unittest.skipUnless(FIREFOX if IN_FIREFOX else CHROMIUM, "the browser is not installed")
class Walk(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.folder = temporary_folder(cls)
        cls.page = cls.folder / "page.html"
        cls.browser = (Firefox if IN_FIREFOX else Chromium)(1280, 800)
        cls.addClassCleanup(cls.browser.close)

    def open(self, fragment=""):
        self.browser.open(self.page.as_uri() + fragment)
        self.browser.evaluate(READER.split("\n", 1)[1])

    def ask(self, name, *arguments):
        return self.browser.evaluate(f"reader.{name}(...{json.dumps(arguments)})")

    def reported(self, flags, event):
        """By function: its Self and Total, where one entry of the report is the whole function."""
        events = json.loads(perfhist("report", "--json", "-g", "none", "--no-branch-stack", "-s", "dso,sym", *flags))
        own, totals = collections.Counter(), collections.defaultdict(list)
        for entry in next((each for each in events["events"] if each["name"] == event), {"entries": []})["entries"]:
            function = named(entry["keys"]["symbol"]["name"], entry["keys"]["dso"])
            own[function] += entry["period"]
            totals[function].append(entry.get("children", entry)["period"])
        return own, {function: parts[0] for function, parts in totals.items() if len(parts) == 1}

    def stacks(self, flags, event):
        """Each function's chains, outermost first. A sample always ends in the function whose Self it is."""
        words = "report", "--json", "--no-children", "--no-branch-stack", "-s", "dso,sym", *flags
        listed = run(PERFHIST, *words, "-g", "flat,0,caller", "-q").stdout or perfhist(*words, "-g", "none")
        stacks, known = [], {}

        def compact(part):
            """There can be millions of frames, so equal ones are shared."""
            if "function" not in part:
                return part
            frame = named(part["function"], part["dso"]), part.get("inlined", False)
            return known.setdefault(frame, frame)

        events = json.loads(listed, object_hook=compact)["events"]
        for entry in next(each for each in events if each["name"] == event)["entries"]:
            own, rest = named(entry["keys"]["symbol"]["name"], entry["keys"]["dso"]), entry["period"]
            for node in entry.get("callchain", []):
                stack = [function for function, _ in node["frames"]]
                called = max((at for at, (_, is_inlined) in enumerate(node["frames"]) if not is_inlined), default=0)
                stacks.append((stack + [own] * (own not in stack[called:]), node["period"]))
                rest -= node["period"]
            stacks.append(([own], rest))
        return stacks

    def check_calls(self, table, which, calls, total):
        rests = {rest["name"]: rest["amounts"][0] for rest in table["rests"]}
        self.assertEqual(sum(row["amounts"][0] for row in table["rows"]) + sum(rests.values()), total)
        self.assertEqual(rests.pop("[recursion]", 0), total - sum(calls.values()))
        self.assertEqual(rests.pop(f"[no {which[:-1]}]", 0), calls.pop(None, 0))
        for row in table["rows"]:
            self.assertEqual(row["amounts"][0], calls.pop(function_of(row)), row)
        left = [period for period in calls.values() if period]
        self.assertEqual(rests, {f"{len(left):,} more": sum(left)} if left else {})

    def check_scope(self, found, flags, event):
        own, totals = self.reported(flags, event)
        rows = found["table"]["rows"]
        for row in rows:
            self.assertEqual(row["amounts"][0], own[function_of(row)], row)
            self.assertEqual(row["amounts"][1], totals.get(function_of(row), row["amounts"][1]), row)
        self.assertEqual(sum(row["amounts"][0] for row in rows + found["table"]["rests"]), sum(own.values()))

        bottom_up = {tuple(line.split(" \u00b7 ")[:2]): line for line in found["firstRows"]["up"]}
        self.assertEqual(len(bottom_up), len(found["firstRows"]["up"]))
        for row in rows:
            share, amount = row["figures"][0].split(" ", 1)
            if abs(float(share[:-1])) > 0.2:
                self.assertIn(f"Self {share} ({amount})", bottom_up[row["name"], row["object"]])

        stacks = self.stacks(flags, event)
        roots = collections.Counter()
        for stack, period in stacks:
            roots[stack[0]] += period
        has_plain_shares = any(own.values()) and all(period >= 0 for _, period in stacks)
        for line in found["firstRows"]["down"] if has_plain_shares else []:
            name, dso, figure = line.split(" \u00b7 ")[:3]
            self.assertAlmostEqual(float(re.search(r"([\d.]+)%", figure)[1]),
                                   100 * roots[self.whole_names.get(plain(name), plain(name)), dso] / sum(own.values()),
                                   delta=0.00501)
        for row in found["calls"]:
            for which in "callers", "callees":
                calls, total = naive_calls(stacks, function_of(row), which)
                self.assertEqual(row["amounts"][1], total, row["name"])
                self.check_calls(row[which], which, calls, total)

    def check_urls(self):
        for direction in "down", "up":
            fragment = self.ask("zoomDeep", direction)
            self.browser.drawn()
            before = self.ask("view")
            self.open(fragment)
            self.assertEqual(self.ask("view"), before)

    def walk(self, path, *flags):
        perfhist("export", "--to", "html", "-o", self.page, "-i", path, *flags)
        self.open()
        self.whole_names = dict(self.ask("wholeNames"))
        events = self.ask("options", "#event")
        for index, event in enumerate(events[:MOST]):
            if events.count(event) > 1:
                continue  # A report's JSON cannot tell them apart.
            self.ask("choose", "#event", index)
            nr_seen = collections.Counter()
            for scope, (group, label) in enumerate(self.ask("scopes")):
                nr_seen[group] += 1
                chosen = flags_of_scope(group, label)
                if chosen is None or (MOST and nr_seen[group] > MOST):
                    continue
                with self.subTest(path=path.name, event=event, scope=label):
                    self.check_scope(self.ask("read", index, scope, 3), ["-i", path, *flags, *chosen], event)
        self.check_urls()

    @unittest.skipUnless(CORPUS.is_dir(), f"no corpus at {CORPUS}; set PERFHIST_CORPUS")
    @plain_only("it reads many large files")
    def test_the_corpus(self):
        paths = [path for path in sorted(CORPUS.glob("*/*"))
                 if run(PERFHIST, "export", "--to", "html", "-o", self.page, "-i", path).returncode == 0]
        self.assertGreater(len(paths), 50)
        for path in paths if MOST is None else paths[::5]:
            with self.subTest(path=path.name):
                self.walk(path)

    if WORKLOADS:
        def test_the_recordings(self):
            for name in "dwarf", "compile", "service":
                self.walk(Path(WORKLOADS) / f"{name}.data")

    def two_events(self, name, periods):
        events = [Event(name, BASIC | CALLCHAIN | IDENTIFIER, ids=(id,), config=id)
                  for id, name in enumerate(("cycles", "misses"), 1)]
        recording = Recording(*events)
        for pid in 1, 2:
            recording.comm(pid, f"worker{pid}")
        stacks = ["main;walk;walk;read", "main;read", "read", "main;a;b;a;b", "main;draw"]
        for index, period in enumerate(periods):
            recording.kernel_stack(stacks[index % 5], event=events[index // 5 % 2], pid=1 + index % 2,
                                   period=period, time=10)
        recording.write(self.folder / name)
        return self.folder / name, "--kallsyms", recording.write_kallsyms(self.folder / "kallsyms")

    def test_recursion_roots_threads_and_events(self):
        self.walk(*self.two_events("perf.data", range(10, 30)))

    def test_a_diff_of_several_events(self):
        old, *flags = self.two_events("old.data", range(10, 30))
        new = self.two_events("new.data", [number * number for number in range(1, 21)])[0]
        perfhist("diff", "--html", self.page, old, new, *flags)
        self.open()
        events = json.loads(perfhist("diff", "--json", old, new, *flags))["events"]
        self.assertEqual(self.ask("options", "#event"), ["cycles", "misses"])
        for index, event in enumerate(events):
            found = self.ask("read", index, 0, 3)
            shown = {row["name"]: [row["figures"][0], *row["amounts"]] for row in found["table"]["rows"]}
            for entry in event["entries"]:
                before, after = entry["sides"]
                self.assertEqual(shown[entry["keys"]["symbol"]["name"]],
                                 [f"{after['delta']:+.2f}%", before["period"], after["period"]])
            for row in found["calls"]:
                changes = [float(part["figures"][0][:-1]) for part in row["callers"]["rows"] + row["callers"]["rests"]]
                self.assertAlmostEqual(sum(changes), float(row["figures"][3][:-1]), delta=0.02)
        self.check_urls()

    def test_many_blocks_sum_to_the_whole(self):
        for nr_blocks, last in (600, "500 more"), (5200, "200 smaller blocks, not in this page"):
            recording = Recording(Event(sample_type=BASIC | BRANCH_STACK))
            for block in range(nr_blocks):
                start = 0x1000 + 0x40 * block
                recording.sample(start, words={BRANCH_STACK: [2, start + 0x20, 0x50, (block + 1) << 4, 0x8, start, 0]})
            recording.write(self.folder / "blocks.data")
            perfhist("export", "--to", "html", "-o", self.page, "-i", self.folder / "blocks.data")
            self.open("#tab=blocks")
            table = self.ask("tableOf", "#rows")
            nr_smallest, whole = int(last.split()[0]), nr_blocks * (nr_blocks + 1)
            self.assertEqual(table["rows"][0]["figures"], [f"{200 * nr_blocks / whole:.2f}%", f"{nr_blocks:,}"])
            self.assertEqual([table["rests"][-1]["name"], table["rests"][-1]["figures"][0]],
                             [last, f"{100 * nr_smallest * (nr_smallest + 1) / whole:.2f}%"])
