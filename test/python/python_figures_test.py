"""What goes in comes out, in every snapshot and format."""
import collections
import ctypes
import json
import os
import pickle
import random
import unittest

import perf_data as perf
import samples
import scheduled
from harness import CC, PERFHIST, output, temporary_folder
from package import ENVIRONMENT, evsel_of, names, perfhist, periods
from scheduled import MS, START

Context, Evlist, Frame, View = perfhist.Context, perfhist.Evlist, perfhist.Frame, perfhist.View
STACKS = {"main;parse;read": 48, "main;parse": 8, "main;draw": 24}


class Adding(unittest.TestCase):
    def test_each_way_to_add_agrees_with_a_model(self):
        dice, evlist = random.Random(1), Evlist()
        evsel, own, total = evlist.add_evsel(), collections.Counter(), collections.Counter()
        for _ in range(1500):
            stack = [f"f{dice.randrange(700)}" for _ in range(dice.choices([1, 4, 513], [200, 200, 1])[0])]
            comm, count, period = dice.choice("ab"), dice.randrange(1, 4), dice.randrange(2**40)
            frames = map(dice.choice([str, Frame, evlist.intern_frame]), stack)
            context = dice.choice([lambda given: given, evlist.intern_context])(Context(comm))
            container = dice.choice([list, tuple, collections.deque])
            evsel.add(container(frames), count=count, period=period, context=context)
            own.update({(comm, stack[0], "count"): count, (comm, stack[0], "period"): period})
            total.update({(comm, name): period for name in stack})
        whole = sum(value for key, value in own.items() if key[2] == "period")
        hists = evsel.hists(["comm", "symbol"], children=True)
        self.assertGreater(len(hists), 1024)
        self.assertEqual({row[:2]: (row.count, row.period, row.children_period, row.children_share) for row in hists},
                         {key: (own[(*key, "count")], own[(*key, "period")], period, period / whole)
                          for key, period in total.items()})
        self.assertEqual((evsel.period, hists.total_period), (whole, whole))

    def test_zero_is_zero_and_the_period_defaults_to_the_count(self):
        evlist = Evlist()
        for stack in ["f"], [evlist.intern_frame("f")], []:
            for options, expected in [({}, (1, 1)), ({"count": 3, "period": None}, (3, 3)), ({"period": 0}, (1, 0)),
                                      ({"count": 0, "period": 5}, (0, 5)), ({"count": -1}, (-1, -1))]:
                evsel = evlist.add_evsel()
                evsel.add(stack, **options)
                self.assertEqual((evsel.count, evsel.period), expected)

    def test_contexts_become_columns_and_filters(self):
        evlist = Evlist(time_quantum=100, distributions=True)
        evsel, leaf = evlist.add_evsel(), [evlist.intern_frame("f")]
        web = evlist.intern_context(Context("web", 1, 2, 3, {"a.b": "x", "n": 7}))
        evsel.add(leaf, period=5, time=250, context=web)
        evsel.add(leaf, period=3, context=Context("db", 4, 5, 6))
        hists = evsel.hists("tid,cpu,time,label:a.b")
        self.assertEqual(" ".join(hists.columns), "tid tid_name cpu time label_a_b count period share min p50 p99 max")
        self.assertEqual(list(hists), [(2, "web", 3, 200, "x", 1, 5, 5 / 8, 5, 5, 5, 5),
                                       (5, "db", 6, 0, None, 1, 3, 3 / 8, 3, 3, 3, 3)])
        for view in (View(comm="web"), View(pid=[0, 1]), View(tid=range(5)), View(cpu=3), View(time=range(200, 201)),
                     View(labels={"a.b": ["x", "y"]}), View(labels={"n": range(7, 8)})):
            self.assertEqual(periods(evsel, "comm", view=view), {"web": 5}, view)

    def test_addresses_are_named_from_this_process_or_by_the_host(self):
        evlist = Evlist(resolve=lambda dso, offset: Frame(f"at_{offset}", "a.js", 7) if dso == "[jit]" else None)
        evlist.read_mappings()
        evlist.add_mapping("[jit]", 0x1000, 0x2000)
        evsel, native = evlist.add_evsel(), ctypes.cast(perfhist._raw.ph_version, ctypes.c_void_p).value
        evsel.add_addresses([native + 1, 0x1010], period=4)
        evsel.add_addresses([0x1001, 0x1010], period=2, call_sites=True)
        evsel.add_addresses([0x20])
        self.assertEqual([names(stream.frames) for stream in evsel.streams()], ["ph_version;at_15", "at_1;at_16", ""])
        self.assertEqual(periods(evsel), {"ph_version": 4, "at_1": 2, "0x20": 1})
        self.assertEqual(periods(evsel, "symoff")["ph_version+0x1"], 4)
        self.assertEqual(periods(evsel, "srcline")["a.js:7"], 2)

    def test_names_that_are_not_utf8_come_back(self):
        name = os.fsdecode(b"caf\xe9") + "\N{SNOWMAN}"
        evlist, evsel = evsel_of({name: 2})
        self.assertEqual((periods(evsel), names(evsel.streams()[0].frames)), ({name: 2}, name))
        self.assertIn("\N{SNOWMAN}", str(evlist.report()).encode().decode())

    def test_merge_reset_and_losses(self):
        (evlist, evsel), (other, _) = evsel_of({"a": 1}), evsel_of({"a": 2, "b": 4})
        other.add_lost_samples(3)
        evlist.merge(other)
        self.assertEqual((periods(evsel), evlist.lost_samples), ({"a": 3, "b": 4}, 3))
        evlist.reset()
        self.assertEqual(periods(evsel), {})


class Snapshots(unittest.TestCase):
    def test_a_hists_is_a_sequence_of_named_tuples(self):
        hists = evsel_of(STACKS)[1].hists("symbol")
        rows = [("read", 1, 48, 0.6), ("draw", 1, 24, 0.3), ("parse", 1, 8, 0.1)]
        self.assertEqual((list(hists), hists[-1], hists[1:9], hists[::-1], hists[5:]),
                         (rows, rows[-1], rows[1:], rows[::-1], []))
        self.assertEqual(set(hists), set(rows))
        self.assertEqual(pickle.loads(pickle.dumps(hists[0])).symbol, "read")
        self.assertRaises(IndexError, lambda: hists[3])

    def test_pandas_takes_its_rows(self):
        python = "/usr/bin/python3"  # Debian's pandas is for that one, and the extension works in any.
        if not os.path.isdir("/usr/lib/python3/dist-packages/pandas"):
            self.skipTest("python3-pandas is not installed")
        code = ("import pandas, perfhist; hists = perfhist.Evlist().read(b'a 3\\nb 1\\n').evsel().hists('symbol');"
                "print(pandas.DataFrame(hists).to_csv(index=False), end='')")
        self.assertEqual(output(python, "-B", "-c", code, env=ENVIRONMENT),
                         "symbol,count,period,share\na,1,3,0.75\nb,1,1,0.25\n")

    def test_a_hierarchy_has_levels_and_inlined_frames_are_marked(self):
        evsel = Evlist().add_evsel()
        evsel.add([Frame("f", dso="/lib/a.so", inlined=True), Frame("g", dso="/lib/a.so")])
        self.assertEqual([row[:3] for row in evsel.hists("dso,symbol", hierarchy=True, view=View(aliases={None: "x"}))],
                         [(0, "x", None), (1, "x", "f (inlined)")])
        self.assertEqual(periods(evsel, view=View(inlines=False)), {"g": 1})

    def test_trees_streams_and_diffs_have_true_figures_after_a_decay(self):
        (evlist, new), (_, old) = evsel_of(STACKS), evsel_of({"main;parse;read": 21, "main;gone": 7})
        evlist.decay()
        self.assertEqual((new.count, new.period, periods(new)), (3 * 7 / 8, 70, {"read": 42, "draw": 21, "parse": 7}))
        hists, baseline = (evsel.hists("symbol", children=True, callchains="caller") for evsel in (new, old))
        top, = hists.callchain(0)
        self.assertEqual([(node.depth, names(node.frames), node.period, node.self_period, node.share)
                          for node in top.walk()],
                         [(0, "main", 70, 0, 1), (1, "parse", 49, 7, 0.7), (2, "read", 42, 42, 0.6),
                          (1, "draw", 21, 21, 0.3)])
        self.assertEqual([names(node.frames) for node in new.hists("symbol", callchains="callee").callchain(0)],
                         ["read;parse;main"])

        diff = hists.diff(baseline, compute="ratio")
        hists.close(), baseline.close()
        rows = {row.symbol: row[1:] for row in diff}
        self.assertEqual((rows["read"], rows["gone"], rows["draw"]),
                         ((21, 42, 0.75, 0.6, 2), (7, 0, 0.25, 0, 0), (0, 21, 0, 0.3, None)))
        self.assertEqual((diff.only_in_baseline, diff.only_in_new), (0.25, 0.3))
        top, = diff.callchain(list(rows).index("main"))
        self.assertEqual({names(node.frames): (node.baseline_period, node.period) for node in top.children},
                         {"parse": (21, 49), "gone": (7, 0), "draw": (0, 21)})

        read, gone, draw = new.streams(2).diff(old.streams())
        self.assertEqual((names(read.new.frames), read.new.period, read.baseline_period, read.period),
                         ("read;parse;main", 42, 21, 42))
        self.assertEqual((gone.new, gone.result, draw.baseline, draw.result), (None, -0.25, None, 0.3))

    def test_streams_are_those_of_their_own_event(self):
        evlist, _ = evsel_of(STACKS)
        second = evlist.add_evsel("cpu", "nanoseconds")
        second.add(["other"])
        self.assertEqual([evsel == second for evsel in evlist.evsels], [False, True])
        self.assertEqual([names(stream.frames) for stream in second.streams()], ["other"])

    def test_blocks_and_their_diff(self):
        def blocks(cycles):
            made = perf.Recording(perf.Event("cycles", perf.BASIC | perf.BRANCH_STACK, branch_type=8))
            at = made.kernel_symbol("loop")
            branches = [2, at + 8, at, cycles << 4, at + 8, at, 0]
            for _ in range(4):
                made.sample(at, mode=perf.KERNEL, words={perf.BRANCH_STACK: branches})
            kallsyms = made.write_kallsyms(temporary_folder(type(self)) / "kallsyms")
            return Evlist(kallsyms=kallsyms).read(made.file_layout()).evsel().blocks()

        block, = blocks(10)
        self.assertEqual((block.end.function, block.end.address - block.start.address, block.count, block.cycles,
                          block.average_cycles, block.share), ("loop", 8, 4, 40, 10, 1))
        self.assertEqual([change.result for change in blocks(13).diff(blocks(10))], [3])

    def test_an_annotation_has_lines_and_instructions(self):
        folder = temporary_folder(type(self))
        (folder / "a.c").write_text("int twice(int x) {\n  return 2 * x;\n}\n")
        output(CC[0], "-g", "-shared", "-fPIC", folder / "a.c", "-o", folder / "a.so")
        address = ctypes.cast(ctypes.CDLL(str(folder / "a.so")).twice, ctypes.c_void_p).value
        evlist, evsel = evsel_of({"other": 8})
        evlist.read_mappings()
        evsel.add_addresses([address], period=24)
        evlist.decay()
        function, = evsel.annotation(perfhist.Annotate("twice", source_dirs=folder))
        self.assertEqual((function.name, function.dso, function.period, function.share), ("twice", "a.so", 21, 0.75))
        self.assertEqual([(line.line, line.text, line.period, line.in_function) for line in function.lines][:2],
                         [(1, "int twice(int x) {", 21, True), (2, "  return 2 * x;", 0, True)])
        self.assertEqual([(found.offset, found.period) for found in function.instructions if found.count], [(0, 21)])

    def test_a_stall_shows_in_the_timeline_and_the_critical_path(self):
        made = scheduled.stalled_workers()
        kallsyms = made.write_kallsyms(temporary_folder(type(self)) / "kallsyms")
        wall = Evlist(time_log=True, kallsyms=kallsyms).read(made.file_layout(), wall=True).evsel("wall")
        timeline = wall.timeline(nr_slices=10)
        first, = (thread for thread in timeline.threads if thread.tid == 1)
        self.assertEqual((first.comm, len(first.blocked), sum(first.blocked)), ("worker", 10, (200 * 9 + 800) * MS))
        spike, = (spike for spike in timeline.spikes if spike.state == "blocked")
        self.assertEqual((spike.cause.function, len(spike.threads), spike.ending), ("lock_row", 4, "timer"))
        self.assertEqual((spike.wakers[-1].comm, names(spike.wakers[-1].frames)), ("holder", "nap;transaction;main"))
        derived = Evlist(kallsyms=kallsyms)
        path = derived.add_critical_path(wall, tid=1, start=START + 1100 * MS, end=START + 1700 * MS)
        self.assertEqual(periods(path, "comm"), {"holder": 600 * MS})
        self.assertEqual(derived.add_latency(wall).name, "latency")

    def test_slow_requests_get_their_cause(self):
        evlist, now = Evlist(time_log=True), MS
        evsel, context = evlist.add_evsel("cpu", "nanoseconds"), evlist.intern_context(Context(tid=7))
        for request in range(1, 101):
            steps = ["serve"] * 2 + ["retry"] * 30 * (request % 10 == 0)
            evlist.add_spans([perfhist.Span("GET", now, now + len(steps) * MS, 7, request, {"user": "ann"})])
            for step in steps:
                evsel.add([step, "main"], period=MS, time=now + MS // 2, context=context)
                now += MS
        group, = evlist.requests(slow_above=10 * MS).groups
        self.assertEqual((group.name, group.count, group.worst, group.nr_slow, group.difference),
                         ("GET", 100, 32 * MS, 10, 30 * MS))
        self.assertEqual([(cause.function, cause.state, names(cause.frames), cause.waker) for cause in group.causes],
                         [("retry", "running", "retry;main", None)])
        self.assertEqual({(span.end - span.start, span.request % 10) for span in group.slow}, {(32 * MS, 0)})
        self.assertEqual(periods(evsel, "label:user"), {"ann": 500 * MS})
        self.assertEqual(periods(evsel, view=View(window=range(MS, 4 * MS))), {"serve": 3 * MS})


class Writing(unittest.TestCase):
    def setUp(self):
        self.folder = temporary_folder(type(self))
        self.evlist, _ = evsel_of(STACKS)

    def test_the_command_and_the_package_read_every_export(self):
        for format in "pprof", "otlp", "folded":
            self.evlist.export(format).save(path := self.folder / format)
            self.assertEqual(sorted(output(PERFHIST, "export", "--to", "folded", "-i", path).splitlines()),
                             sorted(f"{stack} {period}" for stack, period in STACKS.items()))
            self.assertEqual(periods(Evlist().read(path).evsel()), {"read": 48, "draw": 24, "parse": 8})

    def test_reports_are_those_of_the_command(self):
        self.evlist.export().save(path := self.folder / "new")
        evsel_of({"main;draw": 5})[0].export().save(old := self.folder / "old")
        evlist = Evlist().read(path)
        for options, words in [
                ({}, ["report", "--stdio"]), ({"format": "json"}, ["report", "--json"]),
                ({"sort": "sym", "children": False, "call_graph": "none", "percent_limit": 20},
                 ["report", "--stdio", "-s", "sym", "--no-children", "-g", "none", "--percent-limit", "20"]),
                ({"subject": "streams"}, ["streams"])]:
            self.assertEqual(str(evlist.report(**options)), output(PERFHIST, *words, "-i", path), words)
        self.assertEqual(str(evlist.report(max_entries=0)).count("%"), 0)
        self.assertIn("read", str(evlist.report("summary")))
        self.assertRegex(str(evlist.report(baseline=Evlist().read(old), sort="sym")), r"100\.00% +-70\.00% .* draw")

    def test_merged_accesses_are_reported_as_the_command_does(self):
        (path := self.folder / "mem").write_bytes(samples.rich_recording().pipe_layout())
        merged = Evlist()
        merged.merge(Evlist().read(path, mem_mode=True))
        self.assertEqual(str(merged.report()), output(PERFHIST, "report", "--stdio", "--mem-mode", "-i", path))

    def test_a_verdict_follows_its_criteria(self):
        with perfhist.Runs(page=True) as runs:
            for noise in range(6):
                for count in 10000 + noise, 10500 + noise:
                    evlist, evsel = evsel_of({})
                    evsel.add(["work"], count=count, period=count * MS)
                    runs.add(evlist, new=count >= 10500)
            self.assertEqual([runs.verdict(min_effect=effect).outcome for effect in (0, 1, 20)],
                             ["regression", "regression", "no_regression"])
            self.assertEqual(json.loads(bytes(runs.verdict("json")))["verdict"], "regression")
            self.assertIn("work", str(runs.verdict("markdown")))
            self.assertIn("<iframe", runs.verdict("html")._repr_html_())
