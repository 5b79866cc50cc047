"""The callchains under a report's rows."""

from command_case import CommandCase, recording_of


class Callchains(CommandCase):
    def setUp(self):
        super().setUp()
        stacks = {"start;main;parse;lex;read": 50, "start;main;parse": 20, "start;main;draw": 30}
        self.use(recording_of(stacks))

    def chains(self, words, *flags):
        """What stands under the only row."""
        return self.lines("report", "-q", "-s", "comm", "-g", words, *flags)[1:]

    def test_graph(self):
        self.assertEqual(self.chains("graph"), [
            "            |",
            "            ---start",
            "               main",
            "               |",
            "               |--70.00%--parse",
            "               |          |",
            "               |           --50.00%--lex",
            "               |                     read",
            "               |",
            "                --30.00%--draw",
        ])

    def test_fractal_is_of_the_parents_total_at_every_depth(self):
        self.assertEqual(self.chains("fractal,40")[3:], [
            "               |",
            "               |--70.00%--parse",
            "               |          |",
            "               |          |--71.43%--lex",
            "               |          |          read",
            "               |           --28.57%--[...]",
            "                --30.00%--[...]",
        ])

    def test_the_remainder_is_counted_in_samples_too(self):
        self.assertEqual(self.chains("count,fractal,40")[-2:],
                         ["               |           --1--[...]", "                --1--[...]"])

    def test_flat_shows_what_ends_on_each_path(self):
        self.assertEqual(self.chains("flat")[-5:], [
            "",
            "           20.00%",
            "                start",
            "                main",
            "                parse",
        ])

    def test_folded(self):
        self.assertEqual(self.chains("folded,25"),
                         ["50.00% start;main;parse;lex;read", "30.00% start;main;draw"])
        self.assertEqual(self.chains("period,fo,0,1", "-t", "|"), ["50 start|main|parse|lex|read"])

    def test_the_order_follows_children_unless_given(self):
        caller, callee = ["50.00% start;main;parse;lex;read"], ["50.00% read;lex;parse;main;start"]
        self.assertEqual(self.chains("folded,40", "--no-children"), callee)
        self.assertEqual(self.chains("folded,40,callee"), callee)
        self.assertEqual(self.chains("folded,40,callee", "-G"), caller)
        self.assertEqual(self.chains("folded,40", "--no-children", "-g"), caller)

    def test_the_later_of_threshold_and_percent_limit_wins(self):
        self.assertEqual(len(self.chains("folded,1", "--percent-limit", "40")), 1)
        self.assertEqual(len(self.chains("folded", "--percent-limit", "40", "-g", "1")), 3)

    def test_the_print_limit_shortens_a_lone_root(self):
        self.assertEqual(self.chains("graph,0,1")[:4], [
            "            |",
            "            ---start",
            "               |",
            "                --70.00%--parse",
        ])

    def test_a_lone_root_drops_its_first_frame_only_if_that_is_the_rows_symbol(self):
        self.use(recording_of({"main;leaf": 1}))
        flags = ["report", "-q", "--no-children", "-s", "sym", "-g"]
        self.assertEqual(self.lines(*flags, "callee")[2:], ["            ---main"])
        self.assertEqual(self.lines(*flags, "caller")[2:], ["            ---main", "               leaf"])

    def test_the_address_key_shows_offsets(self):
        self.assertEqual(self.chains("folded,address")[1], "30.00% start+0x10;main+0x10;draw+0x10")

    def test_no_frame_of_a_deep_tree_is_lost(self):
        depth = 1200
        self.use(recording_of({";".join(["f"] * (level + 1) + ["g"]): 1 for level in range(depth)}))
        entry, = self.json("report", "-s", "comm", "-g", "graph,0")["events"][0]["entries"]
        self.assertEqual(max(node["depth"] for node in entry["callchain"]), depth - 1)
        self.assertEqual(sum(line.endswith("g") for line in self.chains("graph,0")), depth)
