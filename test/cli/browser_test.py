"""The terminal browser in tmux, with figures by arithmetic."""
import re
import subprocess
import unittest

from command_case import CommandCase, recording_by_command
from perf_data import BASIC, IDENTIFIER, Event, Recording
from tmux import SCROLLBAR, TMUX, Terminal


@unittest.skipUnless(TMUX, "tmux is not installed")
class Browser(CommandCase):
    def setUp(self):
        super().setUp()
        self.record([(1, "main;add", 10), (1, "main;parse;read", 45), (2, "main;add", 25), (2, "main;draw", 20)])

    def record(self, samples):
        self.use(recording_by_command("AB", samples))

    def start(self, *words, shows="? help", **options):
        self.terminal = Terminal(self.folder, self.command_line(*words), **options)
        self.addCleanup(self.terminal.close)
        self.terminal.wait(shows)

    def expect(self, keys, rows):
        self.terminal.press(*keys)
        self.terminal.wait(lambda lines: [line for line in lines[2:-1] if line] == rows)

    def cursor_line(self, lines):
        return lines[self.terminal.value("cursor_y")]

    def test_a_zoom_in_a_hierarchy_sorts_the_parents_again(self):
        self.start("report", "--hierarchy", "-s", "comm,sym", "-g", "none")
        self.expect([], ["+ 55.00% A", "+ 45.00% B"])
        self.expect("E", ["- 55.00% A", "45.00% [k] read", "10.00% [k] add",
                          "- 45.00% B", "25.00% [k] add", "20.00% [k] draw"])
        self.expect(["/", "add", "Enter"], ["- 25.00% B", "25.00% [k] add", "- 10.00% A", "10.00% [k] add"])
        self.expect(["Escape", "C"], ["+ 55.00% A", "+ 45.00% B"])
        self.expect(["o", "sym,comm", "Enter"], ["+ 45.00% [k] read", "+ 35.00% [k] add", "+ 20.00% [k] draw"])
        self.expect(["Home", "Down", "Enter", "Down", "t"], ["- 25.00% [k] add", "25.00% B", "+ 20.00% [k] draw"])
        self.terminal.wait("Thread: B")
        self.expect("F", ["- 55.56% [k] add", "55.56% B", "+ 44.44% [k] draw"])
        self.expect("tC", ["+ 45.00% [k] read", "+ 35.00% [k] add", "+ 20.00% [k] draw"])

    def test_trees_children_and_order_switch_without_the_file(self):
        self.start("report", "--no-children", "-s", "sym")
        self.data.unlink()
        rest = ["+ 35.00% [k] add", "+ 20.00% [k] draw"]
        self.expect(["Enter"], ["- 45.00% [k] read", "- 45.00% read", "parse", "main", *rest])
        self.expect(["Down", "+"], ["- 45.00% [k] read", "+ 45.00% read", *rest])
        self.expect(["G", "C", "e"], ["- 45.00% [k] read", "- 45.00% main", "parse", "read", *rest])
        self.expect(["C", "c", "L", "40", "Enter"],
                    ["+ 100.00% 0.00% [k] main", "+ 45.00% 45.00% [k] read", "+ 45.00% 0.00% [k] parse"])
        self.expect(["Escape", "w"],
                    ["+ 45.00% 1 read < parse < main", "+ 35.00% 2 add < main", "+ 20.00% 1 draw < main"])

    def test_a_annotates_the_chosen_function(self):
        (self.folder / "app.c").write_text("void work(void) {\n  spin();\n}\n")
        (self.folder / "script").write_text(f"app 1 1.0: 60 cycles:\n\t 10 work (/bin/app)\n  {self.folder}/app.c:2\n")
        self.start("report", "-i", "script", "-s", "sym")
        self.terminal.press("a")
        self.terminal.wait("100.00% 2 spin();")

    def test_a_zoom_to_an_object_and_the_next_event(self):
        (self.folder / "script").write_text("app 1 1.0: 60 cycles: 10 work (/bin/app)\n"
                                            "app 1 1.1: 40 cycles: 20 copy (/lib/libc.so)\n"
                                            "app 1 1.2: 7 misses: 20 copy (/lib/libc.so)\n")
        self.start("report", "-i", "script", "-s", "dso,sym")
        self.expect(["Down", "d"], ["40.00% libc.so [.] copy"])
        self.expect("d", ["60.00% app [.] work", "40.00% libc.so [.] copy"])
        self.expect(["Tab"], ["100.00% libc.so [.] copy"])

    def test_a_choice_that_fails_says_why_and_changes_nothing(self):
        self.start("report", "--no-children", "-s", "comm", "-g", "none")
        for keys, cause in (["o", "nonsense", "Enter"], "nonsense"), (["o", "time", "Enter"], "time"), ("d", "dso"):
            self.expect(keys, ["55.00% A", "45.00% B"])
            self.terminal.wait(lambda lines: cause in lines[-1] and not lines[-1].startswith("Sort keys"))
        self.terminal.press("?")
        self.terminal.wait("Undo the last zoom")

    def test_top_keeps_the_cursor_on_its_entry(self):
        steady = [(1, name, period, second) for second in range(400)
                  for name, period in (("first", 50), ("second", 30))]
        self.record(steady + [(1, "late", 500, second) for second in range(8, 400)])
        self.start("top", "-i", "perf.data", "-d", "1", "-s", "sym", shows="[k] second")
        self.terminal.press("Down")
        self.terminal.wait(lambda lines: "second" in self.cursor_line(lines) and self.terminal.value("cursor_y") == 3)
        self.terminal.wait(lambda lines: "late" in lines[2] and "second" in lines[4] == self.cursor_line(lines))

    def test_long_and_wide_names_survive_a_resize(self):
        (self.folder / "names").write_text(f"{'語' * 200} 3\ncafé\x1b[2J 2\n{'x' * 60}end 1\n")
        self.start("report", "-i", "names", "--no-children", "-s", "sym", "-g", "none", width=41)
        self.expect("n", ["50.00% [.] " + "語" * 11, r"33.33% [.] café\x1b[2J", "16.67% [.] " + "x" * 23])
        for width, height in (3, 2), (100, 10):
            self.terminal.tmux("resize-window", "-x", width, "-y", height)
        self.expect([], ["50.00% [.] " + "語" * 41, r"33.33% [.] café\x1b[2J", "16.67% [.] " + "x" * 60 + "end"])
        self.terminal.press("Right", ">")
        self.terminal.wait(lambda lines: lines[4] == "x" * 16 + "end")

    def test_right_moves_a_column_and_a_new_sort_starts_at_the_left(self):
        (self.folder / "script").write_text(f"app 1 1.0: 6 cycles: 10 {'long' * 650} (/bin/tool)\n")
        self.start("report", "-i", "script", "-s", "sym,dso")
        self.expect(["n", "Right"], ["[.] " + ("long" * 24)[:94]])
        self.expect(["Right"], ["tool"])
        self.expect(["o", "comm", "Enter"], ["100.00% app"])

    def test_a_diff_has_trees_of_changes(self):
        self.data.rename(self.folder / "old.data")
        self.record([(1, "main;add", 10), (1, "main;parse;read", 15), (2, "main;add", 25), (2, "main;draw;read", 50)])
        self.start("diff", "old.data", "perf.data", "-s", "sym", shows="no partner for 0.00% of it and 20.00% of the")
        rest = ["+ 35.00% +0.00% [k] add"]
        self.expect(["/", "read", "Enter", "e"], ["- 45.00% +20.00% [k] read", "- (+20.00%) read", "- (+50.00%) draw",
                                                  "main", "- (-30.00%) parse", "main"])
        self.expect(["C", "/", "add", "Enter"], rest)
        self.expect(["/", "ai", "Enter", "c"], ["+ 100.00% +0.00% [k] main"])
        self.start("diff", "--stdio", "old.data", "perf.data", shows="# Baseline")

    def test_the_menu_the_header_and_a_saved_view(self):
        self.start("report", "--no-children", "-s", "comm,sym", "-g", "none")
        self.terminal.press("m")
        self.terminal.wait("Zoom into Thread: A")
        self.expect(["Enter"], ["45.00% A [k] read", "10.00% A [k] add"])
        self.terminal.press("P", "P")
        self.terminal.wait("perf.hist.1 written")
        saved = [line.split() for line in (self.folder / "perf.hist.0").read_text().splitlines()]
        self.assertEqual(saved[2:], [["45.00%", "A", "[k]", "read"], ["10.00%", "A", "[k]", "add"]])
        self.terminal.press("i")
        self.terminal.wait("file : perf.data")

    def test_the_scrollbar_follows_the_cursor(self):
        (self.folder / "many").write_text("".join(f"f{number} {200 - number}\n" for number in range(105)))
        self.start("report", "-i", "many", "-s", "sym")

        def bar():
            return "".join(line[-1] for line in self.terminal.tmux("capture-pane", "-p").splitlines()[2:-1])

        track, thumb = SCROLLBAR
        self.assertEqual(bar(), thumb * 4 + track * 17)
        self.terminal.press("End")
        self.terminal.wait(lambda lines: lines[-2].endswith("f104") and bar() == track * 17 + thumb * 4)

    def test_a_tree_is_built_only_when_it_is_on_the_screen(self):
        """All of these trees together have 60 million lines."""
        stem = ";".join(f"outer{depth}" for depth in range(2000))
        stacks = (f"{stem};a{number % 30};b{number // 30};{'c;' * 30}leaf 1\n" for number in range(900))
        (self.folder / "wide").write_text("".join(stacks))
        self.start("report", "-i", "wide", "-s", "sym", "-g", "fractal")
        self.terminal.press("E", "Down", "Enter", "End", "Home", "C", "/", "leaf", "Enter")
        self.expect([], ["+ 100.00% 100.00% [.] leaf"])
        process = subprocess.check_output(["pgrep", "-P", str(self.terminal.value("pane_pid"))], text=True).strip()
        with open(f"/proc/{process}/status") as status:
            self.assertLess(int(re.search(r"VmHWM:\s*(\d+) kB", status.read())[1]), 500_000)

    def test_k_shows_the_kernel_of_any_format(self):
        (self.folder / "folded").write_text("main;work 6\nmain;read_[k] 4\n")
        (self.folder / "script").write_text("app 1 1.0: 6 cycles: 10 work (/bin/app)\n"
                                            "app 1 1.1: 4 cycles: ffffffffc0000020 read_[k] ([ext4])\n")
        for name in "folded", "script":
            self.start("report", "-i", name, "--no-children", "-s", "sym", "-g", "none")
            self.expect("k", ["40.00% [k] read_[k]"])
            self.expect("k", ["60.00% [.] work", "40.00% [k] read_[k]"])

    def test_the_title_of_a_group_counts_all_its_members(self):
        events = [Event(name, BASIC | IDENTIFIER, ids=(id,), config=id) for id, name in enumerate("ab", 1)]
        recording = Recording(*events)
        for event in events[:1] * 7 + events[1:] * 6:
            recording.kernel_stack("work", event=event, period=10, time=1)
        self.use(recording)
        self.start("report", "--group")
        self.assertRegex(self.terminal.lines()[0], "^Samples: 13 of .* 130$")

    def test_filters_of_the_command_line_are_shown_and_can_be_left(self):
        self.start("report", "--no-children", "-s", "sym", "-g", "none", "-c", "A", "-d", "[kernel.kallsyms]",
                   "--symbol-filter", "add", shows="Thread: A, DSO: [kernel.kallsyms], Symbol: add, Samples: 1 ")
        self.expect(["M-b", "M-Up", "C-S-F5", "M-\u00e9", "H", "H"], ["10.00% [k] add"])
        self.expect(["Escape"], ["45.00% [k] read", "10.00% [k] add"])
        self.expect(["Escape", "Escape"], ["45.00% [k] read", "35.00% [k] add", "20.00% [k] draw"])

    def test_control_keys(self):
        self.start("report", "--no-children", "-s", "sym", "-g", "none")
        self.expect(["o", "junk", "C-u", "comm,junk", "C-w", "dso,more", "C-w", "BSpace", "Enter"],
                    ["55.00% A [kernel.kallsyms]", "45.00% B [kernel.kallsyms]"])
        with open(self.terminal.tmux("display-message", "-p", "#{pane_tty}").strip(), "w") as terminal:
            terminal.write("\n\n\nan intruder")
        self.terminal.wait("an intruder")
        self.expect(["C-l"], ["55.00% A [kernel.kallsyms]", "45.00% B [kernel.kallsyms]"])

    def test_a_frozen_top_zooms_into_the_frozen_samples(self):
        self.record([(1, "early" if second < 2 else "late", 50, second) for second in range(400)])
        self.start("top", "-i", "perf.data", "-d", "1", "-s", "dso,sym", shows="[k] early")
        self.terminal.press("f")
        frozen = self.terminal.wait("frozen")[2:-1]
        self.terminal.wait(lambda lines: int(re.search(r"\d+", lines[-1])[0]) > 4)
        self.terminal.press("d")
        self.assertEqual(self.terminal.wait("DSO: ")[2:-1], frozen)
        self.terminal.press("f")
        self.terminal.wait(lambda lines: "late" in lines[2])

    def test_a_run_of_one_key_is_one_step(self):
        """One by one, these presses would outlast the wait by far."""
        (self.folder / "many").write_text("".join(f"main;f{number} 1\n" for number in range(20000)) + "hot 30000\n")
        self.start("report", "-i", "many", "-s", "sym", "-g", "none")
        self.terminal.tmux("send-keys", "-l", "c" * 3001)
        self.expect(["L", "1", "Enter"], ["60.00% [.] hot"])

    def test_the_terminal_is_restored_however_it_ends(self):
        for end, code in ("q", 0), ("C-c", 0), ("TERM", 0), ("C-\\", 131):
            with self.subTest(end):
                self.start("report")
                if end == "TERM":
                    subprocess.run(["pkill", "-P", str(self.terminal.value("pane_pid"))], check=True)
                else:
                    self.terminal.press(end)
                self.assertIn(f"exit {code}", self.terminal.wait("restored"))
                self.assertEqual([self.terminal.value(name) for name in ("alternate_on", "cursor_flag")], [0, 1])

    def test_no_color(self):
        for value in "", "1":
            self.start("report", NO_COLOR=value)
            colours = re.findall(r"\x1b\[[34][0-7]m", self.terminal.tmux("capture-pane", "-p", "-e"))
            self.assertEqual(bool(colours), not value)

    def test_text_on_request_in_a_pipe_and_on_a_dumb_terminal(self):
        self.start("report", "--stdio", "-g", "none", shows="# Samples")
        self.terminal = Terminal(self.folder, ["env", "TERM=dumb", *self.command_line("report", "-g", "none")])
        self.addCleanup(self.terminal.close)
        self.terminal.wait("# Samples")
        self.assert_fails(1, "terminal", "report", "--tui")
