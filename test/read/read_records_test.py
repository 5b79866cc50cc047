"""Events, sample formats, callchains and the other records of perf.data's file layout."""
import re

import perf_data as pd
from perf_data import BASIC, Event, Recording
from report_case import ReportCase

FIRST, SECOND = "0x0000000000001000", "0x0000000000002000"


class Events(ReportCase):
    def test_each_event_has_its_own_format_and_ids(self):
        wide = Event("wide", BASIC | pd.IDENTIFIER | pd.ADDR | pd.ID | pd.STREAM_ID | pd.CPU | pd.CALLCHAIN
                     | pd.RAW | pd.WEIGHT | pd.DATA_SRC, ids=(11, 12))
        narrow = Event("narrow", pd.IDENTIFIER | pd.IP | pd.TID | pd.TIME, ids=(5,), config=1, period=7)
        recording = Recording(wide, narrow)
        recording.comm(1, "old", time=1)
        recording.comm(1, "new", time=20, event=narrow)
        recording.sample(0x1000, time=10, period=1, id=11, cpu=3, callchain=[pd.CONTEXT_USER, 0x1000])
        recording.sample(0x2000, time=11, event=narrow)
        recording.sample(0x1000, time=30, period=2, id=12, cpu=4, raw=bytes(12))
        self.assertEqual(self.tables(recording, "comm,sym"),
                         {"wide": {f"old {FIRST}": 1, f"new {FIRST}": 2}, "narrow": {f"old {SECOND}": 7}})

    def test_a_members_branch_counters_are_in_its_leaders_samples(self):
        fields = BASIC | pd.IDENTIFIER | pd.ADDR | pd.BRANCH_STACK | pd.WEIGHT | pd.DATA_SRC
        any_branch, counters = 8, 1 << 19
        recording = Recording(Event("leader", fields, ids=(1,), branch_type=any_branch),
                              Event("member", fields, ids=(2,), config=1, branch_type=counters))
        recording.group("{anon_group}", 0, 2)
        recording.sample(0x1000, time=1, words={pd.BRANCH_STACK: [1, 0x1000, 0x2000, 2, 3], pd.WEIGHT: [77]})
        self.assertRegex(self.text(recording, "--mem-mode", "-s", "local_weight"), r"% +77 *\n")

    def test_without_identifier_the_id_field_decides(self):
        events = [Event(name, BASIC | pd.ADDR | pd.ID | pd.CPU, ids=(id,)) for id, name in enumerate("ab", 1)]
        recording = Recording(*events)
        recording.sample(0x1000, time=1, period=3, cpu=2, event=events[1])
        recording.sample(0x1000, time=2, period=4, cpu=5, event=events[0])
        self.assertEqual(self.tables(recording, "cpu"), {"a": {"005": 4}, "b": {"002": 3}})

    def test_an_unknown_id_is_passed_over_and_zero_is_the_first_event(self):
        recording = Recording(*(Event(name, BASIC | pd.IDENTIFIER, (id,)) for id, name in enumerate("ab", 1)))
        for time, (id, period) in enumerate([(99, 100), (0, 3), (2, 4)], 1):
            recording.sample(0x1000, time=time, period=period, id=id)
        self.assertEqual(self.tables(recording, "sym"), {"a": {FIRST: 3}, "b": {FIRST: 4}})

    def test_a_dummy_event_may_carry_the_side_records(self):
        dummy = Event("dummy", pd.IP | pd.TID | pd.TIME | pd.CPU | pd.IDENTIFIER, (2,), config=9)
        recording = Recording(Event("work", BASIC | pd.IDENTIFIER, (1,)), dummy)
        recording.sample(0x1000, time=3)
        recording.comm(1, "app", time=1, event=dummy)
        recording.mmap2(1, 0x1000, 0x1000, "/lib/a.so", time=2, cpu=77, event=dummy)
        self.assertEqual(self.tables(recording, "comm,dso"), {"work": {"app a.so": 1}})

    def test_missing_fields_have_defaults(self):
        recording = Recording(Event(sample_type=pd.IP, period=4000))
        recording.sample(0x1000)
        recording.sample(0x1000)
        self.assertEqual(self.table(recording, "comm,cpu"), {":-1 -001": 8000})

    def test_attrs_of_every_size(self):
        for size in (64, 72, 80, 96, 104, 112, 120, 128, 136, 200):
            with self.subTest(size=size):
                recording = Recording(Event("named", attr_size=size))
                recording.sample(0x1000, period=3)
                self.assertEqual(self.tables(recording, "sym"), {"named": {FIRST: 3}})

    def test_an_unnamed_event_is_named_from_its_attr(self):
        exclude_kernel = 1 << 5
        recording = Recording(Event("", flags=exclude_kernel))
        recording.sample(0x1000)
        [name] = self.tables(recording, "sym")
        self.assertRegex(name, "^cpu-clock:uh")

    def test_unknown_features_take_a_slot(self):
        recording = Recording(Event("named"))
        recording.features = {0: bytes(8), 200: b"from a later perf"}
        recording.sample(0x1000)
        self.assertEqual(self.tables(recording, "sym"), {"named": {FIRST: 1}})


class Records(ReportCase):
    def test_only_lost_samples_records_count_as_lost_samples(self):
        recording = Recording()
        recording.sample(0x1000, time=1)
        recording.lost_samples(3, time=2)
        recording.lost(100, time=3)
        recording.lost_samples(4, time=4)
        text = self.text(recording)
        self.assertIn("# Total Lost Samples: 7\n", text)
        self.assertIn("100.00%", text)

    def test_unknown_records_are_skipped_by_size(self):
        recording = Recording()
        for time, kind in enumerate((60, 200, 2**32 - 1), 1):
            recording.record(kind, b"\xff" * 24)
            recording.record(kind)
            recording.sample(0x1000, time=time)
        self.assertEqual(self.table(recording, "sym"), {FIRST: 3})

    def test_trace_data_follows_its_record(self):
        recording = Recording()
        recording.record(pd.RECORD_AUXTRACE, recording.pack("Q32x", 400_000))
        recording.records.append(bytes(400_000))
        recording.sample(0x1000, time=1)
        self.assertEqual(self.table(recording, "sym"), {FIRST: 1})

    def test_records_of_many_sizes_in_a_large_file(self):
        recording = Recording(Event(sample_type=BASIC | pd.RAW))
        for n in range(1, 301):
            recording.sample(0x1000, time=n, period=n, raw=bytes(4 + 8 * (n * n % 8000)))
        self.assertEqual(self.table(recording, "sym"), {FIRST: 300 * 301 // 2})

    def test_a_kernel_from_another_boot_is_shifted(self):
        recording = Recording()
        recording.kernel_stack("first", period=2)
        recording.kernel_stack("second", period=3)
        self.assertEqual(self.table(recording, "dso,sym", shift=0x200000),
                         {"[kernel.kallsyms] first": 2, "[kernel.kallsyms] second": 3})


class Callchains(ReportCase):
    def setUp(self):
        self.recording = Recording(Event(sample_type=BASIC | pd.CALLCHAIN))
        self.leaf, self.entry = map(self.recording.kernel_symbol, ("leaf", "entry"))

    def paths(self, *chain, flags=()):
        """The folded paths, leaf first, of one sample in `leaf`."""
        self.recording.sample(self.leaf, time=1, mode=pd.KERNEL, callchain=chain)
        text = self.text(self.recording, "--no-children", "-s", "dso", "-g", "folded,0,callee", *flags)
        self.assertRegex(text, r"100\.00% +\[kernel\.kallsyms\]")
        return re.findall(r"^100\.00% (\S+)$", text, re.MULTILINE)

    def test_markers_switch_the_address_space(self):
        self.assertEqual(self.paths(pd.CONTEXT_KERNEL, self.leaf, self.entry, pd.CONTEXT_USER, self.entry),
                         [f"leaf;entry;{self.entry:#x}"])

    def test_frames_before_any_marker_are_user_frames(self):
        self.assertEqual(self.paths(self.leaf, self.entry), [f"{self.leaf:#x};{self.entry:#x}"])

    def test_junk_frames_are_kept(self):
        self.assertEqual(self.paths(pd.CONTEXT_KERNEL, self.leaf, pd.CONTEXT_USER, 0, 2**64 - 4096),
                         ["leaf;0;0xfffffffffffff000"])

    def test_a_guest_marker_discards_the_chain_but_not_the_sample(self):
        self.assertEqual(self.paths(pd.CONTEXT_KERNEL, self.leaf, self.entry, pd.CONTEXT_GUEST, 0x1000), [])

    def test_an_empty_chain_keeps_the_sample(self):
        self.recording.kernel_stack("entry;leaf", period=0)
        self.assertEqual(self.paths(), [])

    def test_max_stack_does_not_count_markers(self):
        self.assertEqual(self.paths(pd.CONTEXT_KERNEL, self.leaf, pd.CONTEXT_USER, 0x1000, 0x2000,
                                    flags=("--max-stack", "2")), ["leaf;0x1000"])
