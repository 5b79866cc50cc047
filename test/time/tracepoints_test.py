"""The fields of tracepoints as keys, filters and weights, and the choice of events."""
import re

import perf_data as perf
from program_case import ProgramCase
from scheduled import ALLOC, Allocations


class Fields(ProgramCase):
    def allocations(self, **options):
        made = Allocations(**options)
        made.allocate("main;parse", 100, flags=3, pool="two words", path="/etc")
        made.allocate("main;parse", 20, flags=8, node=-1)
        made.allocate("main;reply", 3, flags=13, tag="y")
        made.allocate("main;reply", -11)
        made.kernel_stack("main", event=made.clock, period=5, time=10)
        return made

    def setUp(self):
        super().setUp()
        self.use(self.allocations())

    def by(self, keys, *flags):
        """The separator of columns is |, so in a value it becomes a dot."""
        return self.periods(keys, "-e", "kmem:alloc", *flags)

    def test_a_field_is_shown_as_its_event_prints_it(self):
        for order, layout in ("<", "file_layout"), (">", "file_layout"), ("<", "pipe_layout"):
            self.data.write_bytes(getattr(self.allocations(byte_order=order), layout)())
            self.assertEqual(self.by("flags,node"), {"IO.FS 0": 1, "none+ -1": 1, "IO.0x4+ 0": 1, "none 0": 1})
            self.assertEqual(self.by("pool,path,call_site"),
                             {"two words /etc caller+0x10": 1, "slab /a caller+0x10": 3})

    def test_keys_and_their_abbreviations_come_first(self):
        self.assertEqual(self.by("pid"), {"1::1": 4})
        self.assertEqual(self.by("pa"), {"[other]": 4})
        self.assertEqual(self.by("field:pid"), {"x": 3, "y": 1})
        self.assertEqual(self.by("alloc.node"), {"0": 3, "-1": 1})
        self.assert_fails(2, "the fields are bytes, call_site", "report", "-s", "flag")
        self.assert_fails(2, "unknown sort key 'flag'", "report", "-s", "flag", "-i", "absent")

    def test_a_filter_takes_the_text_or_the_number(self):
        for pair, expected in ("flags=IO|FS", 1), ("flags=8-13", 2), ("bytes=20", 1), ("pool=slab", 3):
            self.assertEqual(sum(self.by("sym", "--field", pair).values()), expected)

    def test_a_number_can_be_the_weight(self):
        self.assertEqual(self.paths("--weight", "bytes"), {"main;parse": 120, "main;reply": 3})
        self.assertEqual([event["unit"] for event in self.json("report", "--weight", "bytes")["events"]], ["bytes"])
        self.assertIn("of 1 samples is negative", self.perfhist("report", "--weight", "bytes").stderr)
        self.assert_fails(2, "is no number", "report", "--weight", "pool")

    def test_addresses_and_widths_are_printed_as_the_kernel_does(self):
        """The forms are those of the kernel's printk-formats.rst."""
        counting, mapped = bytes(range(1, 17)), bytes(10) + b"\xff\xff\x01\x02\x03\x04"
        for form, data, expected in [
                ("%pI4", counting, "1.2.3.4"), ("%pi4", counting, "001.002.003.004"), ("%pI4l", counting, "4.3.2.1"),
                ("%pI6", counting, "0102:0304:0506:0708:090a:0b0c:0d0e:0f10"), ("%pI6c", mapped, "::ffff:1.2.3.4"),
                ("%pISpc", b"\x02\x00\x30\x39\x01\x02\x03\x04", "1.2.3.4:12345"),
                ("%pISpc", b"\x0a\x00\x00\x50" + bytes(19) + b"\x01", "[::1]:80"),
                ("%pM", counting, "01:02:03:04:05:06"), ("%pmR", counting, "060504030201"),
                ("%pUL", counting, "04030201-0605-0807-090A-0B0C0D0E0F10"), ("%3phC", counting, "01:02:03"),
                ("%03d", -7, "-07"), ("%#06x", 26, "0x001a"), ("%04X", 26, "001A"), ("%-5u", 7, "7"),
                ("[%4d]", 7, "[   7]"), ("%+.2d", 7, "+07")]:
            is_number = isinstance(data, int)
            declared = "int value;\toffset:0;\tsize:4" if is_number else "__u8 value[28];\toffset:0;\tsize:28"
            made = Allocations(f'\nID: 7\n\tfield:{declared};\nprint fmt: "value={form} more", REC->value\n')
            made.kernel_stack("main", raw=made.pack("i" if is_number else "28s", data), time=1)
            self.use(made)
            self.assertEqual(self.periods("value", "--field", f"value={expected}"), {expected: 1}, form)

    def test_nothing_is_decoded_unless_it_is_asked_for(self):
        self.use(self.allocations(description=ALLOC.replace("offset:24", "offset:9000")))
        self.assertEqual(self.by("pool"), {"two words": 1, "slab": 3})
        self.assert_fails(1, "its fields run past its end", "report", "-s", "node")
        made = self.allocations()
        made.features[perf.FEATURE_TRACING_DATA] = b"junk"
        self.use(made)
        self.assertEqual(self.by("sym"), {"parse": 2, "reply": 2})
        self.assert_fails(1, "its tracing data", "report", "-s", "node")

    def test_a_format_that_cannot_be_evaluated_leaves_the_number(self):
        for argument in "REC->flags / 0", "f(REC->flags)", "(" * 9000 + "1", "REC->flags" + "+1" * 9000, "KERNEL_ENUM":
            self.use(self.allocations(description=re.sub("print fmt.*", f'print fmt: "flags=%d", {argument}', ALLOC)))
            self.assertEqual(set(self.by("flags")), {"3", "8", "13", "0"})

    def test_events_are_chosen_by_name(self):
        def names(*words):
            return [event["name"] for event in self.json(*words)["events"]]
        clock = "cpu-clock/freq=99,call-graph=fp/"
        self.assertEqual(names("report", "-e", "cpu-clock"), [clock])
        self.assertEqual(names("report", "-e", f"{clock},kmem:alloc"), ["kmem:alloc", clock])
        self.assertEqual(names("top", "-i", "perf.data", "-e", "kmem:alloc", "-s", "pool"), ["kmem:alloc"])
        self.assert_fails(1, "no event 'cpu'; it has kmem:alloc, cpu-clock", "report", "-e", "cpu")
        self.assert_fails(1, "no event 'free'", "report", "-e", "free", "-s", "pool")
        self.assertEqual(names("report", "-e", "alloc"), ["kmem:alloc"])
        self.assert_fails(2, "needs a profile", "top", "-e", "cycles")


class BesidePerf(ProgramCase):
    def test_sorting_agrees(self):
        for self.event, keys in [("sched:sched_switch", "next_comm,prev_state,prev_pid"),
                                 ("kmem:kmalloc", "bytes_req,node,call_site"), ("syscalls:sys_exit_read", "ret"),
                                 ("sched:sched_process_exec", "filename")]:
            self.record("sh", "-c", "ls /usr/include | sort; sleep 0.01")
            theirs, ours = ({tuple(row.split()) for row in text.splitlines() if row.strip()} for text in (
                self.tool("perf", "report", "--stdio", "-q", "-n", "-s", keys),
                self.output("report", "-q", "-n", "-s", keys)))
            self.assertTrue(ours)
            # perf ends a name at its first blank.
            self.assertEqual({row[:3] + row[-2:] for row in ours}, {row[:3] + row[-2:] for row in theirs})
