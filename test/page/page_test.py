"""The HTML page in headless Chromium, beside `report` and figures by arithmetic."""
import json
import re

from command_case import recording_by_command, recording_of
from harness import FULL
from page_case import ROW, PageCase
from perf_data import BASIC, BRANCH_STACK, Event, Recording
from scheduled import STALL, Scheduled, served_requests, stalled_workers

STACKS = {"main;parse;read": 400, "main;draw;read": 100, "main;draw": 250, "main;walk;walk;walk": 150, "idle": 100}
HOSTILE = "</script><img src=x onerror=document.title='taken'><!--<script>{{data}}&lt"


class Time(PageCase):
    def setUp(self):
        super().setUp()
        made, rounds = Scheduled(), [("running", "main;work", 4), ("blocked", "main;poll", 6)] * 40
        made.comm(1, "app", exec=True, time=10**10)
        made.play([*rounds, ("running", "main;<b>rehash", 200), *rounds])
        self.use(made)
        self.export("--wall")

    def selves(self):
        return {row[-2]: row[0] for row in self.table()}

    def test_dragging_shows_a_range_and_the_fragment_keeps_it(self):
        self.assertEqual(self.selves(), {"poll": "48.00%", "work": "32.00%", "<b>rehash": "20.00%", "main": "0.00%"})
        box = self.browser.box("#plot")
        for kind, part in ("mousePressed", 0.3005), ("mouseMoved", 0.4), ("mouseReleased", 0.4995):
            self.browser.call("Input.dispatchMouseEvent", type=kind, x=box["x"] + part * box["width"], y=box["y"] + 5,
                              button="left", clickCount=1)
        fragment = self.browser.evaluate("location.hash")
        self.assertEqual(fragment, "#range=301-500")
        self.open(fragment)
        self.assertEqual(self.selves(), {"<b>rehash": "50.00%", "poll": "30.00%", "work": "20.00%", "main": "0.00%"})
        self.assertEqual(self.text("#range"), "10.300 to 10.500 s (0.200 s)")

    def test_a_spike_is_marked_and_shown_against_the_rest(self):
        self.assertEqual(self.text("#plot button"), "1 <b>rehash")
        self.browser.click("#plot button")
        self.choose("#against", "Against the rest")
        self.assertEqual(self.selves(),
                         {"<b>rehash": "+100.00%", "poll": "-60.00%", "work": "-40.00%", "main": "0.00%"})
        self.assertRegex(self.text("thead"), r"(?s)Rest.*Stretch")
        self.browser.click("#whole")
        self.assertEqual(self.selves()["poll"], "48.00%")

    def test_labels_can_be_chosen_and_slow_requests_set_against_the_usual(self):
        made, events = served_requests()
        self.use(made)
        (self.folder / "trace.json").write_text(json.dumps(events))
        self.export("--wall", "--spans", "trace.json")
        self.choose("#scope", "bob")
        self.assertEqual(self.selves(), {"render": "100.00%", "main": "0.00%"})
        self.choose("#scope", "slow")
        self.assertEqual(self.selves(), {"cache_get": "54.05%", "regex": "40.54%", "render": "5.41%", "main": "0.00%"})
        self.choose("#against", "Against the rest")
        self.assertEqual(self.selves(),
                         {"cache_get": "+54.05%", "regex": "+40.54%", "render": "-94.59%", "main": "0.00%"})
        self.choose("#scope", "<b>get")
        self.assertIn("accept", self.selves())

    def test_the_strip_has_a_time_axis(self):
        ticks = self.browser.evaluate("[...document.querySelectorAll('#axis span')].map(t => t.textContent)")
        self.assertEqual(ticks, ["10.0 s", "10.2 s", "10.4 s", "10.6 s", "10.8 s"])
        plot = self.browser.box("#plot")
        self.assertAlmostEqual(self.browser.box("#axis :nth-child(3)")["x"], plot["x"] + 0.4 * plot["width"], delta=1)

    def test_it_says_what_is_waited_for_and_who(self):
        self.use(stalled_workers())
        self.export("--wall")
        self.assertEqual(self.text("#chains"), f"Spike 1: {STALL}")
        made = Scheduled()
        made.back(0)
        made.play([("running", "main;work", 1), ("blocked", "main;nap;schedule", 9)])
        self.use(made)
        self.export("--wall")
        self.assertEqual(self.selves(), {"nap": "90.00%", "work": "10.00%", "main": "0.00%"})

    def test_waiting_has_its_own_colour(self):
        self.assertIn("running 520 ms, blocked 480 ms", self.frame_at(0.5, 1))
        waiting, working = self.pixel(0.2, 2), self.pixel(0.6, 2)
        self.assertGreater(waiting[2], max(waiting[:2]))
        self.assertGreater(waiting[0], working[0])
        self.assertEqual(self.browser.evaluate("[...document.querySelectorAll('#plot path')].map(p => p.classList[0])"),
                         ["blocked", "running"])


class OneProfile(PageCase):
    def setUp(self):
        super().setUp()
        self.use(recording_of(STACKS))
        self.export()

    def test_the_table_has_the_figures_of_the_report_and_sorts(self):
        self.assertEqual(sorted(row[:4] for row in self.table()), self.reported())
        self.assertEqual([row[3] for row in self.table()][:4], ["read", "draw", "walk", "idle"])
        self.browser.click("th:nth-child(2) button")
        self.assertEqual([row[3] for row in self.table()], ["main", "read", "parse", "draw", "walk", "idle"])
        for first in "draw", "walk":
            self.browser.click("th:nth-child(4) button")
            self.assertEqual(self.table()[0][3], first)

    def test_the_top_rows_need_no_script(self):
        self.assertIn("<tr><td>50.00%<td>50.00%<td>read<td>[kernel.kallsyms]", (self.folder / "page.html").read_text())

    def test_a_click_zooms_and_the_fragment_restores_it(self):
        kernel = "[kernel.kallsyms]"
        self.assertEqual(self.frame_at(0.5, 2),
                         ["draw", kernel, "Total on this path 35.00% (350 ns)", "Self on this path 25.00% (250 ns)",
                          "2 samples"])
        self.assertIsNone(self.frame_at(0.95, 2))
        self.frame_at(0.5, 2, clicks=True)
        for _ in "as clicked", "from the fragment":
            self.assertEqual(self.frame_at(0.95, 2)[0], "draw")
            self.assertEqual(self.frame_at(0.27, 3)[::2], ["read", "Total on this path 10.00% (100 ns)", "1 sample"])
            self.assertIsNone(self.frame_at(0.30, 3))  # 100 of 350 is 0.286.
            self.open(self.browser.evaluate("location.hash"))
        self.browser.press("Escape")
        self.assertEqual(self.frame_at(0.1, 2)[0], "parse")

    def test_the_keyboard_moves_and_zooms(self):
        self.browser.press("g", "ArrowDown", "ArrowDown", "ArrowRight")
        self.assertRegex(self.text("#status"), "^draw .* Total on this path 35.00%")
        self.browser.press("Enter")
        self.assertEqual(self.frame_at(0.95, 2)[0], "draw")
        self.browser.press("Backspace")
        self.assertEqual(self.frame_at(0.95, 2)[0], "walk")
        self.browser.click("#rows tbody tr")
        self.browser.press("ArrowDown", "ArrowDown")
        self.assertEqual(self.text("#details h2"), "walk")

    def test_bottom_up_starts_at_the_leaves(self):
        self.browser.press("b")
        self.assertEqual(self.frame_at(0.45, 1)[::2], ["read", "Self 50.00% (500 ns)"])
        self.assertEqual(self.frame_at(0.45, 2)[2], "Self of read on this path 10.00% (100 ns)")
        self.assertEqual([self.frame_at(x, 2)[0] for x in (0.35, 0.45)], ["parse", "draw"])

    def test_a_search_counts_each_sample_once_and_fades_the_rest(self):
        for search, matched in [("walk", "1 function: 15.00% (150 ns)"),
                                ("^(read|draw)", "2 functions: 75.00% (750 ns)"),
                                ("nothing", "No match")]:
            self.assertEqual(self.search(search), matched)
            self.assertEqual(self.pixel(0.8, 2)[3] == 255, search == "walk")
        self.assertEqual(self.rests(), [["100.00%", "6 that do not match"]])
        self.assertRegex(self.search("("), "^Not a valid pattern")

    def test_callers_and_callees(self):
        self.browser.click("#rows tbody tr")
        self.assertEqual([row[:2] for row in self.table(".callers")], [["40.00%", "parse"], ["10.00%", "draw"]])
        self.browser.click("#rows tbody tr:nth-child(3)")
        self.assertEqual([row[:2] for row in self.table(".callees")], [["15.00%", "walk"]])
        self.assertEqual(self.rests(".callers"), [["-15.00%", "[recursion]"]])
        self.assertEqual(self.rests(".callees"), [["15.00%", "[no callee]"], ["-15.00%", "[recursion]"]])
        self.pick("idle")
        self.assertEqual(self.rests(".callers"), [["10.00%", "[no caller]"]])
        self.pick("read")
        self.browser.click(".callers th:nth-child(2) button")
        self.assertEqual([row[1] for row in self.table(".callers")], ["draw", "parse"])

    def test_keys_work_in_a_list_and_escape_keeps_the_focus(self):
        self.browser.evaluate("document.querySelector('#direction').focus()")
        self.browser.press("b", "b", "b")
        self.assertEqual(self.frame_at(0.45, 1)[0], "read")
        self.browser.click("#rows tbody tr:nth-child(2)")
        self.browser.press("Escape")
        self.assertEqual(self.focused(), "draw")
        self.browser.press("ArrowDown")
        self.assertEqual(self.text("#details h2"), "walk")

    def test_a_stream_lights_up_its_path(self):
        self.browser.click("[data-tab=streams]")
        self.assertEqual(self.table()[0], ["40.00%", "1", "read \u2190 parse \u2190 main"])
        self.browser.click("#rows tbody tr")
        self.assertEqual([self.pixel(x, 3)[3] == 255 for x in (0.3, 0.45, 0.8)], [True, False, False])

    def test_dark(self):
        def paper():
            return int(re.search(r"\d+", self.browser.evaluate("getComputedStyle(document.body).backgroundColor"))[0])

        self.assertGreater(paper(), 200)
        self.browser.press("d")
        self.assertLess(paper(), 50)

    def test_a_fragment_of_nonsense_shows_the_whole(self):
        self.open("#event=9&scope=x&zoom=1e9&tab=blocks&row=length&sort=77&widths=none&direction=sideways")
        self.assertEqual(self.frame_at(0.1, 2)[0], "parse")


class OtherProfiles(PageCase):
    def test_names_stay_text(self):
        self.export("-i", self.save("<img src=y>", {f"main;{HOSTILE}": 5}))
        self.browser.click("#rows tbody tr")
        self.assertEqual([self.frame_at(0.5, 2)[0], self.text("#details p:last-child")], [HOSTILE] * 2)
        for shown in self.table()[0][-2], self.text("#details h2"):
            self.assertIn("<!--<script>{{data}}&lt", shown)
        self.assertEqual(self.browser.evaluate("[document.title, document.images.length]"),
                         ["<img src=y> - perfhist", 0])
        self.assertNotIn("<img", (self.folder / "page.html").read_text())

    def test_an_event_a_command_and_a_thread_can_be_chosen(self):
        self.use(recording_by_command("AAB", [(1, "main;add", 10), (2, "main;draw", 30), (3, "idle", 60)]))
        self.export("-i", "perf.data", self.save("other", {"elsewhere": 1}))
        for label, flags in ("A", ["-c", "A"]), ("A (2)", ["--tid", "2"]), ("All", []):
            self.choose("#scope", label)
            self.assertEqual(sorted(row[:4] for row in self.table()), self.reported("--percentage", "relative", *flags))
        self.choose("#event", "samples")
        self.assertEqual([row[-2] for row in self.table()], ["elsewhere"])

    def test_shares_may_be_of_what_the_filters_leave(self):
        profile = self.save("filtered", {"main;parse": 30, "main;draw": 70})
        for flags, share in ([], "30.00%"), (["--percentage", "relative"], "100.00%"):
            self.export("-i", profile, "--focus", "parse", *flags)
            self.assertEqual({row[-2]: row[0] for row in self.table()}["parse"], share)

    def test_what_is_too_narrow_is_summed_and_a_search_is_exact(self):
        many = {f"main;many;f{number % 250};g{number}": 1 for number in range(60000)}
        self.export("-i", self.save("wide", many | {"main;hot": 20000}))
        self.assertLess((self.folder / "page.html").stat().st_size, 2.5e6)
        self.assertEqual(self.frame_at(0.5, 2)[2], "Total on this path 75.00% (60,000)")
        self.assertEqual(self.search("^g\\d*0$"), "6,000 functions: 7.50% (6,000)")
        self.assertEqual(self.rests(), [["7.38%", "5,900 more"], ["92.50%", "54,253 that do not match"]])

    def check_a_profile_past_the_limit(self):
        """A second event has what room the first leaves, but at least 500 kB."""
        def stack(number, depth):
            return ";".join(["main", f"a{number % 400}", f"b{number // 400}", *["c", "d"] * depth, f"leaf{number % 2}"])

        with open(self.folder / "script", "w") as script:
            for number in range(40000):
                frames = "".join(f"\t1 {name} (app)\n" for name in reversed(stack(number, 10).split(";")))
                script.write(f"app 1 1.0: 1 second:\n{frames}\n")
        self.export("-i", self.save("deep", {stack(number, 750): 1 for number in range(7700)}), "script")
        self.choose("#event", "second")
        self.assertIn("[other] in place of some frames in 100.00%", self.text("#notices"))
        self.assertEqual([row[:4] for row in self.table()[:2]],
                         [["50.00%", "50.00%", "20,000", f"leaf{number}"] for number in (0, 1)])
        self.assertEqual(self.search("^c$"), "1 function: 100.00% (40,000)")
        self.pick("c")
        self.assertEqual(self.rests(".callers"), [["100.00%", "[left out]"]])
        self.assertRegex(self.search("^[cd]$"), "^2 functions: (100.00%|between 100.00% and 100.00%)")

    if FULL:  # It takes seconds.
        test_a_profile_past_the_limit_loses_frames_and_says_so = check_a_profile_past_the_limit

    def test_a_filter_of_functions_gives_the_rows_of_the_report(self):
        self.use(recording_of(STACKS))
        self.export("--symbols", "draw,parse")
        self.assertEqual(sorted(row[:4] for row in self.table()), self.reported("--symbols", "draw,parse"))
        self.pick("draw")
        self.assertEqual(self.rests(".callees"), [["25.00%", "[no callee]"], ["10.00%", "[left out]"]])

    def test_a_filter_does_not_change_what_a_commands_shares_are_of(self):
        self.use(recording_by_command("AB", [(1, "main;add", 10), (1, "main;add;draw", 30), (2, "add", 60)]))
        for flags, shares in (["-S", "add"], ["25.00%", "100.00%"]), (["--ignore", "draw"], ["25.00%", "25.00%"]):
            self.export(*flags)
            self.choose("#scope", "A")
            self.assertEqual(self.table()[0][:2], shares)

    def test_a_page_says_what_is_wrong_with_its_input(self):
        self.use(recording_of(STACKS))
        (self.folder / "cut").write_bytes(self.data.read_bytes()[:-4])
        (self.folder / "script").write_text("app 1 1.0: 60 cpu-clock: 10 work (/bin/app)\n"
                                            "app 1 1.1: 40 cpu-clock: 20 [unknown] (/lib/libc.so)\n")
        page = self.perfhist("export", "--to", "html", "-i", "cut")
        self.assertIn("<h1>cut (truncated)</h1>", page.stdout)
        self.export("-i", "script")
        self.assertIn("40.00% of the samples have no symbol", self.text("#notices"))
        self.export("-i", self.save("folded", {"main;a": 496, "main;b": 4}))
        self.assertEqual([self.text("#summary"), self.table()[0][:3]],
                         ["samples: 500, 3 functions", ["99.20%", "99.20%", "a"]])

    def test_a_deep_stream_is_brought_into_view(self):
        deep = ";".join(f"f{depth}" for depth in range(80))
        self.export("-i", self.save("deep", {"main;hot": 5000, f"main;{deep}": 2}))
        self.browser.press("2", "ArrowDown")
        self.assertRegex(self.text("#status"), "^f79 ")
        self.assertEqual(self.frame_at(0.5, self.browser.box("canvas")["height"] / ROW - 1)[0], "f79")

    def test_names_can_be_read_in_any_window(self):
        stacks = {f"main;{'deeper;' * 30}a_function_with_a_long_name{number}": 9 + number for number in range(9)}
        runs = [self.save(f"run{run}", stacks | {"main;x": 100 + run + 100 * (run > 2)}) for run in range(6)]
        self.perfhist("compare", "--html", "page.html", "--base", *runs[:3], "--new", *runs[3:])
        self.addCleanup(self.browser.resize, 1200, 800)
        for size in (400, 800), (800, 600), (960, 700), (1366, 625):
            self.browser.resize(*size)
            self.open()
            self.pick("x")
            for name in "#rows tbody .name", ".callers tbody .name":
                self.assertGreater(self.browser.box(name)["width"], 150, size)
                self.assertLessEqual(self.browser.box(name)["right"], size[0], size)
            self.assertGreaterEqual(self.browser.box("canvas")["height"], 15 * ROW)

    def test_without_callchains_the_graph_is_one_row(self):
        (self.folder / "script").write_text("app 1 1.0: 60 cycles: 10 work (/bin/app)\n"
                                            "app 1 1.1: 40 cycles: 20 [unknown] (/lib/libc.so)\n")
        self.export("-i", "script")
        self.assertEqual([self.frame_at(x, 1)[::2][:2] for x in (0.5, 0.7)],
                         [["work", "Total on this path 60.00% (60)"],
                          ["[unknown] in libc.so", "Total on this path 40.00% (40)"]])
        self.browser.press("/", *"[unknown]")
        self.assertEqual(self.text("#matched"), "1 function: 40.00% (40)")

    def test_negative_periods_have_room(self):
        self.export("-i", self.save("heap", {"main;grow": 75, "main;shrink": -25}))
        self.assertEqual(self.frame_at(0.9, 2)[::2][:2], ["shrink", "Total on this path -25.00% (-25)"])

    def test_blocks(self):
        recording = Recording(Event(sample_type=BASIC | BRANCH_STACK))
        for source, cycles in (0x20, 30), (0x20, 45), (0x40, 25):
            recording.sample(source, words={BRANCH_STACK: [2, source, 0x50, cycles << 4, 0x8, 0x10, 0]})
        self.use(recording)
        self.export()
        self.browser.press("3")
        self.assertEqual([row[:2] for row in self.table()], [["75.00%", "37.5"], ["25.00%", "25"]])
        self.search("no such function")
        self.assertEqual([self.table(), self.rests()], [[], [["100.00%", "2 that do not match"]]])


class Comparisons(PageCase):
    def test_a_diff_shows_gain_loss_and_what_vanished(self):
        old = self.save("old", {"main;same": 40, "main;grows": 10, "main;gone": 50})
        new = self.save("new", {"main;same": 80, "main;grows": 110, "main;fresh": 10})
        self.assertEqual(self.output("diff", "--html", "page.html", old, new), "")
        self.open()
        self.assertEqual([row[:3] + row[4:5] for row in self.table()][:3],
                         [["-50.00%", "50.00%", "0.00%", "gone"], ["+45.00%", "10.00%", "55.00%", "grows"],
                          ["+5.00%", "0.00%", "5.00%", "fresh"]])
        self.assertRegex(self.text("#notices"), r"gain\s+\+45.00%\s+grows[^$]*loss\s+-50.00%\s+gone[^$]*"
                                                "No partner for 5.00% of the new profile and 50.00% of the baseline")
        self.assertEqual(self.search("^(gr|fr)"), "2 functions: 10.00% (10) \u2192 60.00% (120), +50.00%")
        self.browser.press("Escape")
        for label, names in ("Gains", ["grows", "fresh"]), ("Losses", ["gone"]):
            self.choose("#changes", label)
            self.assertEqual([row[4] for row in self.table()], names)
        self.assertEqual(self.frame_at(0.8, 1)[::2][:2], ["gone", "Self 50.00% (50) \u2192 0.00% (0), -50.00%"])
        self.browser.press("b")
        same, grows, gone = (self.pixel(x, 2) for x in (0.3, 0.6, 0.9))
        self.assertEqual(same[0], same[2])
        self.assertGreater(grows[0], grows[2] + 50)
        self.assertGreater(gone[2], gone[0] + 30)
        self.choose("#widths", "After")
        self.assertEqual([self.frame_at(x, 2)[0] for x in (0.5, 0.9, 0.99)], ["grows", "same", "fresh"])
        self.assert_fails(2, "--html", "diff", "--html", "page.html", "--stream", old, new)

    def test_the_caller_that_gained_comes_first(self):
        steady = {f"main;steady{number};memcpy": 150 for number in range(55)}
        self.output("diff", "--html", "page.html", self.save("old", steady | {"culprit;memcpy": 5, "idle": 1745}),
                    self.save("new", steady | {"culprit;memcpy": 140, "idle": 1610}))
        self.open()
        self.browser.click("#notices button")
        self.assertEqual(self.table(".callers")[0][:4], ["+1.35%", "0.05%", "1.40%", "culprit"])
        self.assertEqual(self.rests(".callers"), [["0.00%", "36 more"]])
        self.browser.evaluate("document.querySelector('.callers tfoot button').click()")
        self.assertEqual(len(self.table(".callers")), 56)

    def test_each_verdict_has_its_own_look(self):
        runs = [self.save(f"run{run}", {"main;a": 500 + run % 3 + 200 * (run > 5)}) for run in range(9)]
        looks = set()
        for new in runs[3:5], runs[3:6], runs[6:]:
            self.perfhist("compare", "--html", "page.html", "--base", *runs[:3], "--new", *new)
            self.open()
            looks.add(self.browser.evaluate("getComputedStyle(document.querySelector('#verdict')).borderLeft"))
        self.assertEqual(len(looks), 3)

    def test_a_verdict_shows_its_whole_path_and_one_total(self):
        path = "main;" + "a_caller_with_a_long_name;" * 40 + "leaf"
        runs = [self.save(f"run{run}", {"main;a": 500 + 900 * (run % 5 == 4), path: 500 + 200 * (run > 4)})
                for run in range(10)]
        self.perfhist("compare", "--html", "page.html", "--base", *runs[:5], "--new", *runs[5:])
        self.open()
        self.assertIn("The total changed by +20.00%", self.text("#verdict"))
        self.assertIn("1,000 \u2192 1,200", self.text("#summary"))
        link, section = self.browser.box("#verdict p button"), self.browser.box("#verdict")
        self.assertTrue(link["right"] <= section["right"] and link["bottom"] <= section["bottom"])

    def test_a_verdict_is_in_shares_of_the_base(self):
        base = [self.save(f"base{run}", {"main;a": 500 + run, "main;<b>": 500 - run}) for run in (-1, 0, 1)]
        new = [self.save(f"new{run}", {"main;a": 500, "main;<b>": 700 + run}) for run in (-2, -1, 1, 2)]
        done = self.perfhist("compare", "--html", "page.html", "--base", *base, "--new", *new)
        self.assertEqual(done.returncode, 3)
        self.open()
        self.assertEqual(self.text("#verdict h2"), "Regression in <b>.")
        self.assertEqual(self.table()[0][:5], ["+20.00%", "50.00%", "70.00%", "+20.00%", "<b>"])
        self.browser.click("#verdict [data-function]")
        self.assertIn("Self 50.00% (500) \u2192 70.00% (700)", self.text("#details"))
        self.browser.click("#verdict [data-path]")
        self.assertEqual([row[0] for row in self.table(".frames")], ["<b>", "main"])


class Code(PageCase):
    def test_a_functions_details_have_its_source_as_text(self):
        (self.folder / "app.c").write_text(HOSTILE + "\n")
        self.data.write_text(f"app 1 1.0: 60 cycles:\n\t 10 work (/bin/app)\n  {self.folder}/app.c:1\n")
        for flags, end in ([], "1"), (["--source"], "1  " + HOSTILE):
            self.export(*flags)
            self.pick("work")
            self.assertEqual(self.text("#details pre").splitlines()[-1], " 100.00%      " + end)
