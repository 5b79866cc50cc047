"""What a reader meets who works with the page: long names, small windows, scrolling and typing."""
import re

from page_case import PageCase
from perf_data import BASIC, BRANCH_STACK, Event, Recording

MANY = {f"main;caller{n % 40};f{n % 7}": 1000 - n for n in range(280)} | {f"main;g{n}": 300 - n for n in range(200)}
LONG = "app::table<" + ", ".join(["std::pair<unsigned long, app::column>"] * 12) + " >::insert"


class Use(PageCase):
    def narrow(self):
        self.browser.resize(600, 700)
        self.addCleanup(self.browser.resize, 1200, 800)

    def assert_within(self, inner, outer):
        box, frame = self.browser.box(inner), self.browser.box(outer)
        self.assertTrue(frame["top"] <= box["top"] and box["bottom"] <= frame["bottom"] + 1, (box, frame))

    def test_names_are_short_and_whole_on_hover(self):
        self.export("-i", self.save("long", {f"main;{LONG}": 1}))
        self.assertEqual(self.text("#rows tbody .name"), "app::table<…>::insert")
        self.assertEqual(self.browser.evaluate("document.querySelector('#rows tbody .name').title"), LONG)
        self.assertEqual(self.frame_at(0.5, 2)[0], LONG)
        self.assertIn("1 function", self.search("table<…>"))

    def test_the_details_of_another_function_start_at_their_top(self):
        self.export("-i", self.save("many", MANY))
        self.pick("f0")
        self.assertGreater(self.browser.evaluate("details.scrollTop = 200, details.scrollTop"), 100)
        self.pick("f1")
        self.assert_within("#details h2", "#details")

    def test_the_chosen_row_is_in_view_after_a_reload(self):
        self.export("-i", self.save("many", MANY))
        self.browser.click("#rows tfoot button")
        for name in "g60", "g150":
            self.pick(name)
            fragment = re.search(r"row=\d+", self.browser.evaluate("location.hash"))[0]
            self.open("#" + fragment)
            self.assert_within('#rows [aria-selected="true"]', "#list")
            self.browser.evaluate("document.querySelector('#rows tfoot button').click()")

    def test_the_table_stays_as_streams_are_chosen(self):
        self.export("-i", self.save("mixed", {"main;a;b;c;d;e;f": 1000, f"main;{LONG}": 10}))
        self.browser.press("2")
        top = self.browser.box("#list")["top"]
        for row in 1, 2:
            self.browser.click(f"#rows tbody tr:nth-child({row})")
            self.assertEqual(self.browser.box("#list")["top"], top)

    def test_bottom_up_a_stream_that_ends_in_inlined_code_has_its_path_and_share(self):
        frames = "\t 10 outer (/bin/app)\n\t 20 main (/bin/app)\n\n"
        self.data.write_text(f"app 1 1.0: 60 cycles:\n\t 10 inner (inlined)\n{frames}app 1 2.0: 40 cycles:\n{frames}")
        self.export("--inline")
        self.browser.press("b", "2")
        self.browser.click("#rows tbody tr")
        self.assertRegex(self.text("#status"), r"(?s)^main.*inner on this path 60.00%")
        self.assertEqual([self.pixel(0.3, depth)[3] for depth in (1, 2, 3)], [255] * 3)

    def test_a_narrow_window_shows_the_figures_and_the_callers(self):
        self.narrow()
        self.export("-i", self.save("deep", {"main;" + "a;b;" * 10 + LONG: 1}))
        self.browser.press("g", *["ArrowDown"] * 22)
        self.assertRegex(self.text("#status"), r"(?s)insert.*Self on this path 100.00%")
        self.assertTrue(self.browser.evaluate("{ const s = document.querySelector('#status');"
                                              "s.scrollHeight <= s.clientHeight }"))
        self.pick("app::table<…>::insert")
        self.assertLessEqual(self.browser.box(".callers tbody tr")["bottom"], 701)

    def test_the_hottest_line_is_marked_and_in_view_or_the_page_says_why_not(self):
        (self.folder / "app.c").write_text("".join(f"step{line}();\n" for line in range(1, 41)))
        self.data.write_text("".join(
            f"app 1 1.0: {30 if line == 35 else 10} cycles:\n\t {line} work (/bin/app)\n  {self.folder}/app.c:{line}\n"
            "\t 99 main (/bin/app)\n\n" for line in range(1, 41)))
        self.export("--source")
        self.pick("work")
        self.assertIn("step35();", self.text("#details mark"))
        self.assert_within("#details mark", "#details pre")
        self.assert_within("#details mark", "#details")
        self.pick("main")
        self.assertIn("No code: it has no samples of its own", self.text("#details"))

    def test_frames_too_narrow_to_see_are_told_of_and_their_box_opens(self):
        thin = {f"main;t{n};x{n}": 5 + (n == 7) for n in range(200)}
        self.export("-i", self.save("thin", {"main;wide": 9000} | thin))
        self.pick("x7")
        self.assertIn("too narrow to draw", self.text("#status"))
        self.assertEqual([self.pixel(part, 2)[3] == 255 for part in (0.5, 0.97)], [False, True])
        self.assertEqual(self.frame_at(0.97, 2)[0], "200 more")
        self.frame_at(0.97, 2, clicks=True)
        self.assertEqual(self.frame_at(0.5, 2)[0], "t7")

    def test_typing_in_a_list_fires_no_shortcut(self):
        self.export("-i", self.save("one", {"main;a": 1}))
        self.browser.evaluate("document.querySelector('#event').focus()")
        self.browser.press("d", "b", "2")
        self.assertEqual(self.browser.evaluate("location.hash"), "")

    def test_a_search_may_end_in_a_space(self):
        self.export("-i", self.save("one", {"main;parse": 1}))
        self.assertIn("1 function", self.search("parse "))

    def test_blocks_are_found_by_their_text_and_keep_their_tab_in_a_range(self):
        recording = Recording(Event(sample_type=BASIC | BRANCH_STACK))
        for at in range(100):
            source = 0x20 if at % 4 else 0x40
            recording.sample(source, time=10**9 + at * 10**6, words={BRANCH_STACK: [2, source, 0x50, 160, 8, 0x10, 0]})
        self.use(recording)
        self.export()
        self.browser.press("3")
        rarer = self.table()[1]
        self.assertEqual(self.search(rarer[2]), "Only in blocks")
        self.assertEqual(self.table(), [rarer])
        self.open("#tab=blocks&range=1-5")
        self.assertIn("known only for the whole run", self.text("#details"))
        self.browser.click("#details button")
        self.assertEqual(len(self.table()), 2)
