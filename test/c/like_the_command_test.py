"""Each option of ph_evlist__write() gives what the command's flag of the same meaning prints."""
import re
import shlex
import unittest

from harness import BUILD, PERFHIST, ROOT, output, temporary_folder

CONSTANTS = {name: int(value, 0) for name, value in re.findall(
    r"\bPH_(\w+) = (\w+)", (ROOT / "include/perfhist/perfhist.h").read_text()) if value[0].isdigit()}

# The command's words, and the members that stand for them.
REPORTS = [
    ("report", ""),
    ("report --json", "opts.format=json"),
    ("report -e faults", "opts.event=faults"),
    ("report -s sym,tid -n --show-total-period", "opts.sort=sym,tid opts.flags=WRITE_NR_SAMPLES|WRITE_PERIODS"),
    ("report -F sample,sym -t ,", "opts.fields=sample,sym opts.separator=,"),
    ("report --no-children -g fractal,10,callee", "opts.flags=WRITE_NO_CHILDREN opts.call_graph=fractal,10,callee"),
    ("report --hierarchy --children", "opts.flags=WRITE_HIERARCHY|WRITE_CHILDREN"),
    ("report -q --show-cpu-utilization", "opts.flags=WRITE_QUIET|WRITE_CPU_UTILIZATION"),
    ("report --group --group-sort-idx 1", "opts.flags=WRITE_GROUP opts.group_order=1"),
    ("report --percent-limit 30", "opts.percent_limit=30"),
    ("report --max-stack 2", "view.max_stack=2"),
    ("report -p ^par -x", "view.parent=^par view.flags=VIEW_EXCLUDE_OTHER"),
    ("report --ignore-callees parse", "view.ignore_callees=parse"),
    ("report -c worker --percentage relative", "filter.kind=FILTER_COMM filter.text=worker view.flags=VIEW_RELATIVE"),
    ("report --tid 11", "filter.kind=FILTER_TID filter.min=11 filter.max=11"),
    ("report --time 1.01,1.02", "range.start=1010000000 range.end=1020000000"),
    ("streams -n 2", "opts.subject=SUBJECT_STREAMS opts.max_entries=2"),
    ("annotate parse --json", "opts.subject=SUBJECT_LINES annotation.function=parse opts.format=json"),
    ("timeline --json --slices 10 --threads 1",
     "opts.subject=SUBJECT_TIMELINE opts.format=json timeline.nr_slices=10 timeline.max_listed=1"),
    ("export --to folded", "opts.format=folded"),
]
DIFFS = [
    ("diff", ""),
    ("diff -g caller --json", "opts.call_graph=caller opts.format=json"),
    ("diff -c wdiff:2,3 -F -p",
     "diff.compute=DIFF_WDIFF diff.baseline_weight=2 diff.weight=3 opts.flags=WRITE_FORMULA|WRITE_PERIODS"),
    ("diff -c ratio -b", "diff.compute=DIFF_RATIO diff.flags=DIFF_FLAG_BASELINE_ONLY"),
    ("diff --rename old=new", "alias.from=old alias.to=new"),
    ("diff --stream", "opts.subject=SUBJECT_STREAMS"),
]


def script(library, stacks):
    """What `perf script` prints of two threads and two events."""
    text = ""
    for index in range(60):
        comm, tid = ("worker", 11) if index % 3 else ("app", 10)
        text += f"{comm} 10/{tid} 1.{index:03}000: {100 + index} {'cycles' if index % 7 else 'faults'}:\n"
        for name in stacks[index % len(stacks)].split():
            text += f"\t{len(name):x}0 {name} (/{library if name == 'read' else 'app'})\n"
        text += "\n"
    return text


class LikeTheCommand(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = temporary_folder(cls)
        (cls.folder / "a").write_text(script("old", ["read parse main", "parse main", "draw main", "main"]))
        (cls.folder / "b").write_text(script("new", ["read parse main", "read main", "paint main", "parse main"]))

    def check(self, cases, files, flags):
        def number(match):
            return str(sum(CONSTANTS[name] for name in match[0].split("|")))

        seen = set()
        for words, members in cases:
            with self.subTest(words):
                expected = output(PERFHIST, *shlex.split(words), *flags, cwd=self.folder)
                members = re.sub(r"(?<==)[A-Z]+_[A-Z_|]+", number, members).split()
                self.assertEqual(output(BUILD / "bin/c_write_host", *members, *files, cwd=self.folder), expected)
                self.assertNotIn(expected, seen, "the flags change nothing here")
                seen.add(expected)

    def test_reports(self):
        self.check(REPORTS, ["a"], ["-i", "a"])

    def test_diffs(self):
        self.check(DIFFS, ["a", "b"], ["a", "b"])
