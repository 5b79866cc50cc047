"""Names that can be read, and times with units."""
import unittest

from command_case import CommandCase
from harness import CXX
from program_case import ProgramCase
from scheduled import Scheduled
from tmux import TMUX, Terminal

TEXT = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"
PUSH = f"std::vector<{TEXT}, std::allocator<{TEXT} > >::push_back"
FIND = [f"std::map<{TEXT}, {value}, std::less<{TEXT} > >::find" for value in ("Order", "Invoice")]


class ShortNames(CommandCase):
    def setUp(self):
        super().setUp()
        self.data.write_text(f"main;{PUSH} 50\nmain;{FIND[0]} 30\nmain;{FIND[1]} 20\n")

    def test_a_report_has_them_on_request_and_json_never(self):
        self.assertIn(PUSH, self.output("report"))
        self.assertIn(PUSH, self.output("report", "--short-names", "--json"))
        self.assertNotIn("char_traits", self.output("report", "--short-names"))
        push, order, invoice = self.rows("--short-names", "--no-children", "-s", "sym")
        self.assertEqual(push, "50.00% [.] std::vector<…>::push_back")
        self.assertRegex(order, "std::map<.*Order.*>::find$")
        self.assertRegex(invoice, "std::map<.*Invoice.*>::find$")

    @unittest.skipUnless(TMUX, "tmux is not installed")
    def test_the_browser_has_them_and_a_key_for_the_whole(self):
        terminal = Terminal(self.folder, self.command_line("report", "-s", "sym"))
        self.addCleanup(terminal.close)
        terminal.wait(">::push_back")
        terminal.press("n")
        terminal.wait("std::vector<std::__cxx11")

    def test_times_have_units_but_for_scripts(self):
        made = Scheduled()
        made.play([("running", "main;work", 3)])
        self.use(made)
        flags = "-e", "cpu-clock", "--no-children", "-F", "max,sym"
        self.assertEqual(self.rows(*flags), ["1.0 ms [k] work"])
        self.assertEqual(self.rows(*flags, "-t", ","), ["1000000 ,[k] work"])
        self.assertIn("period: 3000000 (3.0 ms)", self.output("streams"))


class Annotate(ProgramCase):
    def setUp(self):
        super().setUp()
        app = self.compile("""volatile int sink;
            #define TEN(x) x x x x x x x x x x
            template <class T> struct lexer { static void scan() { TEN(TEN(sink = sink + 1;)) } };
            struct a { static void step() { sink = 1; } };
            struct b { static void step() { sink = 2; } };
            int main() { lexer<long>::scan(); a::step(); b::step(); }""", compiler=CXX[0], suffix="cpp")
        self.sample_at(app, *(start for name, start in self.starts(app).items() if "scan" in name or "step" in name))

    def test_a_functions_own_name_is_enough_or_the_candidates_are_listed(self):
        self.assertIn("lexer<long>::scan", self.output("annotate", "scan"))
        for candidate in "a::step", "b::step":
            self.assert_fails(1, candidate, "annotate", "step")

    def test_with_no_source_only_the_hot_stretches_are_shown(self):
        self.assertLess(len(self.lines("annotate", "scan")), 15)
        self.assertGreater(len(self.lines("annotate", "--asm", "scan")), 300)
